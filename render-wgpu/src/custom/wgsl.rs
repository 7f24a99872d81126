//! A game's WGSL: joining it to ours, and finding the line to blame.

use std::error::Error as _;
use std::ops::Range;
use std::path::Path;

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{Module, Span, front};

use super::shader::Shader;
use super::{lints, tokens};
use crate::Error;
use crate::device::make;

/// The source of a game's material or pass, with the name that its errors give.
#[derive(Clone, Debug)]
pub struct Wgsl {
    name: String,
    text: String,
}

/// A function that a game may define, and that our source calls as `call_` and its name.
pub struct Hook {
    pub name: &'static str,
    /// As they are declared, and as they are passed on.
    pub parameters: &'static str,
    pub arguments: &'static str,
    pub result: &'static str,
    /// What is returned if the game does not define it.
    pub default: &'static str,
    pub is_for_vertices: bool,
}

/// What a game's source is joined to.
pub struct Interface<'a> {
    pub ours: &'a str,
    /// The names in that which the game may use.
    pub public: &'a [&'a str],
    pub hooks: &'a [Hook],
    /// The attributes of the `parameters`.
    pub parameters_at: &'a str,
}

impl Hook {
    fn signature(&self) -> String {
        format!("`fn {}({}) -> {}`", self.name, self.parameters, self.result)
    }

    pub fn caller(&self, is_defined: bool) -> String {
        let Self { name, parameters, arguments, result, default, .. } = self;
        let value = if is_defined { &format!("{name}({arguments})") } else { *default };
        format!("fn call_{name}({parameters}) -> {result} {{ return {value}; }}\n")
    }
}

impl Wgsl {
    /// From text, such as that of `include_str!`.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), text: text.trim_start_matches('\u{FEFF}').to_owned() }
    }

    /// From a file, and named by its path.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        match sim_assets::files::read_text(path, "shader") {
            Ok(text) => Ok(Self::new(&name, &text)),
            Err(fault) => Err(Error::Shader { name, line: fault.line, cause: fault.cause }),
        }
    }

    /// Checks it, and hands the joined module to `build`.
    pub(super) fn compile<T>(
        &self,
        device: &wgpu::Device,
        interface: &Interface<'_>,
        build: impl FnOnce(&wgpu::ShaderModule) -> T,
    ) -> Result<T, Error> {
        if let Some((at, cause)) = lints::first_fault(&self.text, interface.hooks) {
            return Err(self.fault(Some(at), cause));
        }
        // The order of declarations is free, so the game's come first, and keep their offsets.
        let (mut joined, mut callers) = (self.text.clone() + "\n", Vec::new());
        for hook in interface.hooks {
            let (start, defined_at) = (joined.len(), tokens::declaration(&self.text, "fn", hook.name));
            joined += &hook.caller(defined_at.is_some());
            callers.extend(defined_at.map(|at| (start..joined.len(), at, hook)));
        }
        if callers.is_empty() {
            let signatures = Vec::from_iter(interface.hooks.iter().map(Hook::signature));
            return Err(self.fault(None, format!("it must define {}", signatures.join(" or "))));
        }
        let parameters = tokens::declaration(&self.text, "struct", "Parameters");
        let start = joined.len();
        if parameters.is_some() {
            joined += &format!("{} var<uniform> parameters: Parameters;\n", interface.parameters_at);
        }
        let uniform = start..joined.len();
        let ours = tokens::hide_names(interface.ours, interface.public);
        if let Some((at, name)) = tokens::shadowed_built_in(&self.text, &ours, interface.public) {
            return Err(self
                .fault(Some(at), format!("`{name}` is a WGSL built-in that the renderer calls: choose another name")));
        }
        joined += &ours;

        let module = check(&joined).map_err(|(spans, cause)| match spans.iter().any(|at| uniform.contains(at)) {
            true => self.fault(parameters, format!("`Parameters` cannot be a uniform: {cause}")),
            false => self.blame(&spans, cause, &callers),
        })?;
        let is_too_large = |ty: &wgpu::naga::Type| {
            ty.name.as_deref() == Some("Parameters")
                && ty.inner.size(module.to_ctx()) as usize > Shader::PARAMETER_BYTES
        };
        if module.types.iter().any(|(_, ty)| is_too_large(ty)) {
            return Err(self.fault(parameters, format!("`Parameters` is over {} bytes", Shader::PARAMETER_BYTES)));
        }
        let source = wgpu::ShaderSource::Wgsl(joined.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&self.name), source };
        let built = make::checked(device, || Ok(build(&device.create_shader_module(descriptor))));
        built.map_err(|cause| self.fault(None, cause.to_string()))
    }

    fn blame(&self, spans: &[usize], cause: String, callers: &[(Range<usize>, usize, &Hook)]) -> Error {
        let wrongly_called = callers.iter().find(|caller| spans.first().is_some_and(|at| caller.0.contains(at)));
        // What is left open, such as a brace, is only noticed in the text that follows.
        let alone = front::wgsl::parse_str(&self.text).err().filter(|it| !it.message().contains("no definition"));
        match (spans.iter().find(|&&at| at < self.text.len()), alone, wrongly_called) {
            (Some(&at), ..) => self.fault(Some(at), cause),
            (_, Some(fault), _) => self.fault(Some(self.text.trim_end().len()), fault.message().to_owned()),
            (.., Some((_, at, hook))) => self.fault(Some(*at), format!("it must be {}", hook.signature())),
            _ => self.fault(None, cause),
        }
    }

    fn fault(&self, offset: Option<usize>, cause: String) -> Error {
        let line = offset.map(|at| 1 + self.text.bytes().take(at).filter(|&byte| byte == b'\n').count());
        Error::Shader { name: self.name.clone(), line, cause }
    }
}

/// A fault comes with the offsets that it concerns, the most exact first.
fn check(source: &str) -> Result<Module, (Vec<usize>, String)> {
    let start = |span: Span| span.to_range().map(|range| range.start);
    let module = front::wgsl::parse_str(source).map_err(|fault| {
        (fault.labels().filter_map(|label| start(label.0)).collect::<Vec<_>>(), fault.message().to_owned())
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|fault| {
        let mut spans = Vec::from_iter(fault.spans().filter_map(|span| start(span.0)));
        spans.reverse();
        let causes = std::iter::successors(fault.as_inner().source(), |&cause| cause.source());
        (spans, causes.fold(fault.as_inner().to_string(), |text, cause| format!("{text}: {cause}")))
    })?;
    Ok(module)
}
