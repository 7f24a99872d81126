//! How a system asks a program to end.

#[cfg_attr(not(target_arch = "wasm32"), path = "process.rs")]
#[cfg_attr(target_arch = "wasm32", path = "page.rs")]
mod system;

/// While one lives, Ctrl-C, `SIGTERM` and `SIGHUP` only ask the program to end, so that it can write its files first.
/// [`Desktop::play`](crate::Desktop::play) holds one; this is for a loop of your own.
///
/// Asking again a second later ends the program at once. On Unix, a signal that the program already ignores or handles
/// is left alone. In a web page, the one signal is that the page is being left.
///
/// ```
/// use frontend_desktop::DeferredSignals;
///
/// let signals = DeferredSignals::new();
/// for _tick in (0..100).take_while(|_| !DeferredSignals::is_pending()) {}
/// // Save here.
/// drop(signals);
/// DeferredSignals::deliver();
/// ```
#[derive(Debug)]
pub struct DeferredSignals(());

impl DeferredSignals {
    /// Starts deferring them.
    #[expect(clippy::new_without_default, reason = "it acts on the whole process")]
    pub fn new() -> Self {
        system::defer();
        Self(())
    }

    /// Whether one has come. It does not allocate.
    pub fn is_pending() -> bool {
        system::is_pending()
    }

    /// If one has come, ends the program as that would have. A shell then stops the script that ran it.
    pub fn deliver() {
        system::deliver();
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        system::stop_deferring();
    }
}
