//! Runs a test in a process that cannot take much memory.

use std::process::Command;

const IS_CAPPED: &str = "EVENFRAME_MEMORY_IS_CAPPED";

/// Starts the calling test again, and runs `test` there. It fails if that takes more memory than this, or panics, even
/// where the panic is caught. The cap holds only on Linux.
pub fn under_memory_cap(mebibytes: usize, test: impl FnOnce()) {
    if !cfg!(target_os = "linux") {
        return test();
    }
    if std::env::var_os(IS_CAPPED).is_some() {
        assert!(Vec::<u8>::new().try_reserve(mebibytes << 20).is_err(), "the cap does not hold");
        return test();
    }
    let output = Command::new("sh")
        .args(["-c", &format!("ulimit -d {} && exec \"$@\"", mebibytes << 10), "sh"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .env(IS_CAPPED, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains(" 1 passed") && !said.contains("panicked"), "{said}");
    print!("{said}");
}
