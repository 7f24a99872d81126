//! What a result was measured on.

use std::fmt;

use frontend_desktop::render_wgpu::Gpu;
use serde::{Deserialize, Serialize};
use sim_core::lanes::Simd;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    /// The widest back end.
    pub simd: String,
    pub adapter: Option<String>,
    /// Whether the adapter draws on the CPU.
    pub software_adapter: bool,
}

impl Machine {
    pub fn this() -> Self {
        let gpu = Gpu::headless().ok();
        Self {
            cpu: cpu(),
            simd: Simd::widest().name().to_owned(),
            adapter: gpu.as_ref().map(|gpu| gpu.adapter.get_info().name),
            software_adapter: gpu.is_some_and(|gpu| gpu.is_software()),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} with {}, and {}", self.cpu, self.simd, self.adapter.as_deref().unwrap_or("no adapter"))
    }
}

pub fn cpu() -> String {
    use sysinfo::{CpuRefreshKind, RefreshKind, System};
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.cpus().first().map_or("an unknown CPU", |cpu| cpu.brand().trim());
    // A virtual machine may give every generation the same name.
    #[cfg(target_arch = "x86_64")]
    let brand = format_args!("{brand} (CPUID {:x})", std::arch::x86_64::__cpuid(1).eax);
    brand.to_string()
}
