//! Telling the `LD_PRELOAD` counter which phase an allocation belongs to.
#![allow(unsafe_code)]

type SetCounting = extern "C" fn(bool);
type Finished = unsafe extern "C" fn(name: *const u8, length: usize);

/// The link to `liballoc_guard_preload.so`. Where that is not preloaded, each call does nothing.
///
/// From when this is made until it is dropped, the library counts every allocation in the process.
#[derive(Debug)]
pub struct Audit(Option<(SetCounting, Finished)>);

impl Audit {
    /// Starts the count.
    pub fn start() -> Self {
        let audit = Self(find());
        audit.0.inspect(|(set_counting, _)| set_counting(true));
        audit
    }

    /// Gives `phase` what was allocated since the last phase finished. It does not allocate.
    pub fn finished(&self, phase: &str) {
        if let Some((_, finished)) = self.0 {
            // SAFETY: the library reads just these bytes, and only during the call.
            unsafe { finished(phase.as_ptr(), phase.len()) }
        }
    }
}

impl Drop for Audit {
    fn drop(&mut self) {
        self.0.inspect(|(set_counting, _)| set_counting(false));
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn find() -> Option<(SetCounting, Finished)> {
    use std::ffi::{CStr, c_char, c_void};
    use std::mem::transmute;

    type Symbol = unsafe extern "C" fn();
    unsafe extern "C" {
        fn dlsym(library: *mut c_void, name: *const c_char) -> Option<Symbol>;
    }
    // SAFETY: a null library means the whole process, and the name is a C string.
    let symbol = |name: &CStr| unsafe { dlsym(std::ptr::null_mut(), name.as_ptr()) };
    let (set_counting, finished) = (symbol(c"alloc_guard_set_counting")?, symbol(c"alloc_guard_finished")?);
    // SAFETY: these are the types that the library gives them.
    Some(unsafe { (transmute::<Symbol, SetCounting>(set_counting), transmute::<Symbol, Finished>(finished)) })
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn find() -> Option<(SetCounting, Finished)> {
    None
}
