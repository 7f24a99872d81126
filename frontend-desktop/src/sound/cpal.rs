//! The sound device on Windows and macOS. Its callback must own what it reads, so it takes mixed frames from a ring.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::speaker::{Block, Playback};

/// A device that takes nothing for this long has gone.
const PATIENCE: Duration = Duration::from_secs(2);

pub type Speaker<'a> = super::speaker::Speaker<'a, Device>;

pub struct Device {
    _stream: cpal::Stream,
    ring: rtrb::Producer<[f32; 2]>,
    rate: u32,
    has_failed: Arc<AtomicBool>,
}

impl Playback for Device {
    fn open(latency: Duration) -> Result<Self, String> {
        let device = cpal::default_host().default_output_device().ok_or("the system has none")?;
        let config = device.default_output_config().map_err(|cause| cause.to_string())?.config();
        let (rate, channels) = (config.sample_rate, usize::from(config.channels.max(1)));
        let (ring, mut mixed) = rtrb::RingBuffer::<[f32; 2]>::new((latency.as_secs_f32() * rate as f32) as usize);
        let fill = move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| {
            samples.fill(0.0);
            for (frame, [left, right]) in samples.chunks_mut(channels).zip(std::iter::from_fn(|| mixed.pop().ok())) {
                match frame {
                    [first, second, ..] => (*first, *second) = (left, right),
                    mono => mono.fill((left + right) / 2.0),
                }
            }
        };
        let has_failed = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_failed);
        // The stream outlives these three. Windows reports a new default device as a stream that is invalidated.
        let on_error = move |fault: cpal::Error| {
            if !matches!(fault.kind(), ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied | ErrorKind::Xrun) {
                flag.store(true, Ordering::Relaxed);
            }
        };
        let stream = device.build_output_stream(config, fill, on_error, None).map_err(|cause| cause.to_string())?;
        stream.play().map_err(|cause| cause.to_string())?;
        Ok(Self { _stream: stream, ring, rate, has_failed })
    }

    fn rate(&self) -> u32 {
        self.rate
    }

    fn write(&mut self, block: &Block) -> bool {
        let start = Instant::now();
        for &frame in block {
            while self.ring.push(frame).is_err() {
                if self.has_failed.load(Ordering::Relaxed) || start.elapsed() > PATIENCE {
                    return false;
                }
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        !self.has_failed.load(Ordering::Relaxed)
    }
}
