//! ALSA, loaded at run time so that building needs no package. PipeWire and PulseAudio serve its default device.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::time::Duration;

use libloading::Library;

use super::speaker::{Block, Playback};

const RATE: u32 = 48_000;
const PLAYBACK: c_int = 0;
const SIGNED_16_LITTLE_ENDIAN: c_int = 2;
const INTERLEAVED: c_int = 3;
/// An underrun is mended at once, so this many faults in one block mean that the device has gone.
const MOST_FAULTS: u32 = 4;

type Pcm = *mut c_void;
/// `snd_local_error_handler_t`. Its last argument is a `va_list`, which is passed as a pointer.
type Handler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);

pub type Speaker<'a> = super::speaker::Speaker<'a, Device>;

pub struct Device {
    pcm: Pcm,
    write: unsafe extern "C" fn(Pcm, *const [i16; 2], c_ulong) -> c_long,
    recover: unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int,
    close: unsafe extern "C" fn(Pcm) -> c_int,
}

/// In place of ALSA's own, which prints a page for each missing card.
extern "C" fn ignore_message(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char, _: *mut c_void) {
}

impl Playback for Device {
    fn open(latency: Duration) -> Result<Self, String> {
        // SAFETY: these are the signatures in alsa/pcm.h and alsa/error.h. The library is never unloaded, so the
        // functions stay valid. The handler is this thread's own, so setting it races with no other user of ALSA.
        unsafe {
            let library = Library::new("libasound.so.2").map_err(|_| "libasound.so.2 is not installed")?;
            let library = std::mem::ManuallyDrop::new(library);
            let describe: unsafe extern "C" fn(c_int) -> *const c_char = symbol(&library, "snd_strerror")?;
            let check = |code| {
                if code < 0 {
                    Err(format!("ALSA: {}", CStr::from_ptr(describe(code)).to_string_lossy()))
                } else {
                    Ok(())
                }
            };
            let set_handler: unsafe extern "C" fn(Handler) -> Option<Handler> =
                symbol(&library, "snd_lib_error_set_local")?;
            let open: unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int =
                symbol(&library, "snd_pcm_open")?;
            let configure: unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int =
                symbol(&library, "snd_pcm_set_params")?;
            let (write, recover) = (symbol(&library, "snd_pcm_writei")?, symbol(&library, "snd_pcm_recover")?);
            let (close, mut pcm) = (symbol(&library, "snd_pcm_close")?, std::ptr::null_mut());

            set_handler(ignore_message);
            check(open(&mut pcm, c"default".as_ptr(), PLAYBACK, 0))?;
            let device = Self { pcm, write, recover, close };
            check(configure(pcm, SIGNED_16_LITTLE_ENDIAN, INTERLEAVED, 2, RATE, 1, latency.as_micros() as c_uint))?;
            Ok(device)
        }
    }

    fn rate(&self) -> u32 {
        RATE
    }

    fn write(&mut self, block: &Block) -> bool {
        let frames = block.map(|frame| frame.map(|sample| ((sample * 32_767.0).round() as i16).to_le()));
        let (mut rest, mut faults) = (&frames[..], 0);
        while !rest.is_empty() && faults < MOST_FAULTS {
            // SAFETY: the device is open, and reads only as many frames as there are.
            match unsafe { (self.write)(self.pcm, rest.as_ptr(), rest.len() as c_ulong) } {
                written @ 1.. => rest = &rest[written as usize..],
                fault => {
                    // SAFETY: the device is open.
                    unsafe { (self.recover)(self.pcm, fault as c_int, 1) };
                    faults += 1;
                }
            }
        }
        rest.is_empty()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: it is open, and not used again.
        unsafe { (self.close)(self.pcm) };
    }
}

/// # Safety
///
/// `T` must be the function's type, and the result must not outlast the library.
unsafe fn symbol<T: Copy>(library: &Library, name: &str) -> Result<T, String> {
    // SAFETY: as the caller promises.
    unsafe { library.get::<T>(name.as_bytes()) }.map(|symbol| *symbol).map_err(|cause| cause.to_string())
}
