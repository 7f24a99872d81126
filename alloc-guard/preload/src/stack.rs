//! Walking a stack, and reading it later.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};

use crate::owner::{self, OURS};

/// An allocation whose owner is deeper than this is ours.
const MOST_FRAMES: usize = 48;

/// What it takes to find an allocation's owner. Reading the program's line tables is slow, so that waits for the end.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Stack {
    /// The innermost frames in the program's own file.
    program: Vec<usize>,
    /// The owner of the shared object beyond those, if there is one.
    beyond: Option<&'static str>,
}

impl Stack {
    pub fn capture() -> Self {
        let mut stack = Self { program: Vec::new(), beyond: None };
        let visit = |frame: &backtrace::Frame| {
            match holder_of(frame.ip() as usize) {
                Holder::Program => stack.program.push(frame.ip() as usize),
                Holder::Object(owner) => stack.beyond = owner,
            }
            stack.beyond.is_none() && stack.program.len() < MOST_FRAMES
        };
        // SAFETY: libgcc's unwinder needs no lock. Taking one here could deadlock with the loader's.
        unsafe { backtrace::trace_unsynchronized(visit) };
        stack
    }

    /// Its owner, and the place of the frame that decided.
    pub fn owner(&self) -> (&'static str, String) {
        for &address in &self.program {
            let (mut found, mut is_known) = (None, false);
            // Inlined functions come first.
            backtrace::resolve(address as *mut c_void, |symbol| {
                let name = symbol.name().map(|name| format!("{name:#}")).unwrap_or_default();
                let owner = owner::of_function(&name, symbol.filename());
                let (file, line) = (symbol.filename().unwrap_or("?".as_ref()).display(), symbol.lineno().unwrap_or(0));
                (found, is_known) =
                    (found.take().or(owner.map(|owner| (owner, format!("{file}:{line} {name}")))), true);
            });
            if let Some(found) = found.or((!is_known).then(|| (OURS, format!("{address:#x}")))) {
                return found;
            }
        }
        (self.beyond.unwrap_or(OURS), "an unknown place".to_owned())
    }
}

enum Holder {
    Program,
    Object(Option<&'static str>),
}

/// The loaded file that holds an address.
fn holder_of(address: usize) -> Holder {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
        // SAFETY: the loader lends the object with its headers and name, and `search` is the pair below.
        let (object, (address, holder), segments, name) = unsafe {
            let object = &*object;
            let segments = std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
            (object, &mut *search.cast::<(usize, Holder)>(), segments, CStr::from_ptr(object.dlpi_name))
        };
        let offset = address.wrapping_sub(object.dlpi_addr as usize);
        let mut loaded = segments.iter().filter(|it| it.p_type == libc::PT_LOAD);
        if !loaded.any(|it| offset.wrapping_sub(it.p_vaddr as usize) < it.p_memsz as usize) {
            return 0;
        }
        *holder =
            if name.is_empty() { Holder::Program } else { Holder::Object(owner::of_object(&name.to_string_lossy())) };
        1
    }
    let mut search = (address, Holder::Object(Some(OURS)));
    // SAFETY: `visit` has the type that is asked for, and `search` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}
