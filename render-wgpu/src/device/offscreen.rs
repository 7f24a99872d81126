//! Drawing with no window.

use std::io::Cursor;
use std::path::Path;

use sim_assets::files::{FileKind, Output};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::{Gpu, make};
use crate::Error;

/// A target whose picture can be read back.
#[derive(Debug)]
pub struct Offscreen(wgpu::TextureView);

/// sRGB pixels, row by row from the top. Their alpha is not multiplied in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha.
    pub pixels: Vec<[u8; 4]>,
}

impl Offscreen {
    /// The format that [`new`](Self::new) gives it, which its renderer must be made for.
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

    /// Of this width and height.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        Self::with_format(gpu, size, Self::FORMAT)
    }

    /// For a renderer that was made for a window. The format must be RGBA or BGRA, with a byte for each.
    pub fn with_format(gpu: &Gpu, size: [u32; 2], format: TextureFormat) -> Result<Self, Error> {
        if !matches!(format.remove_srgb_suffix(), TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm) {
            return Err(Error::WrongTarget { reason: "only RGBA or BGRA with a byte for each can be read back" });
        }
        make::check_size(&gpu.device, "a side of the picture", size)?;
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let texture = make::texture("offscreen", size, format, usage);
        make::checked(&gpu.device, || Ok(Self(gpu.device.create_texture(&texture).create_view(&Default::default()))))
    }

    /// To draw to.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.0
    }

    /// Waits for what was drawn, and copies it.
    pub fn read(&self, gpu: &Gpu) -> Result<Picture, Error> {
        let texture = self.0.texture();
        let size @ [width, height] = [texture.width(), texture.height()];
        let row_bytes = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(row_bytes) * u64::from(height);
        let buffer = make::buffer(&gpu.device, "the picture's size in bytes", bytes, BufferUsages::MAP_READ)?;
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.wait()?;
        let mapped = buffer.get_mapped_range(..).map_err(|cause| Error::Device { cause: cause.to_string() })?;
        let rows = mapped.chunks(row_bytes as usize).flat_map(|row| &row.as_chunks::<4>().0[..width as usize]);
        let order = if texture.format().remove_srgb_suffix() == Self::FORMAT { [0, 1, 2, 3] } else { [2, 1, 0, 3] };
        let mut pixels = Vec::new();
        let reserved = pixels.try_reserve_exact(width as usize * height as usize);
        reserved.map_err(|_| Error::OutOfMemory { what: "the picture" })?;
        pixels.extend(rows.map(|pixel| divided_by_alpha(order.map(|at| pixel[at]))));
        Ok(Picture { size, pixels })
    }
}

impl Picture {
    /// Writes it as a PNG, whatever the file is called. It replaces only an empty file or another PNG.
    pub fn save(&self, path: &Path) -> Result<(), sim_assets::Error> {
        let ([width, height], mut png) = (self.size, Cursor::new(Vec::new()));
        let (bytes, colour) = (self.pixels.as_flattened(), image::ColorType::Rgba8);
        let encoded = image::write_buffer_with_format(&mut png, bytes, width, height, colour, image::ImageFormat::Png);
        encoded.map_err(|cause| sim_assets::Error::new(path, cause))?;
        Output::new(path, FileKind::PNG)?.write(png.get_ref())
    }
}

fn divided_by_alpha([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let whole = u32::from(alpha.max(1));
    let [red, green, blue] = [red, green, blue].map(|it| ((u32::from(it) * 255 + whole / 2) / whole).min(255) as u8);
    [red, green, blue, alpha]
}
