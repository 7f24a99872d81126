//! Reads materials, and decodes the images that they use.

use std::collections::{HashMap, HashSet};

use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, material};
use serde::Deserialize;
use serde_json::Value;

use super::extensions::{EMISSIVE_STRENGTH, IMAGE_SOURCES, TEXTURE_TRANSFORM, UNLIT, is_read};
use super::{Importer, extension, fields};
use crate::error::nth;
use crate::model::{AlphaMode, Material, TextureId, TextureUse, Wrap};
use crate::texture::{Decoder, Usage};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UvTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Emission {
    emissive_strength: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ImageSource {
    source: Option<usize>,
}

/// The textures to make, as their images and whether they are sRGB, with the index that each will have.
type Needed = HashMap<(usize, bool), u32>;

impl Importer<'_> {
    pub(super) fn read_materials(&mut self) -> Result<(), String> {
        let mut needed = Needed::new();
        for (index, material) in self.root.materials.iter().enumerate() {
            let material =
                self.material(material, &mut needed).map_err(|cause| format!("material {index}: {cause}"))?;
            self.description.materials.push(material);
        }
        let normal_maps: HashSet<_> =
            self.description.materials.iter().filter_map(|it| Some(it.normal_texture?.texture)).collect();
        let (mut decoder, mut textures) = (Decoder::default(), vec![None; needed.len()]);
        for (index, image) in self.root.images.iter().enumerate() {
            let name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:")).map(|uri| format!(" ({uri})"));
            let fault = |cause: String| format!("image {index}{}: {cause}", name.as_deref().unwrap_or_default());
            // One that nothing here uses is not decoded, but it too must be there.
            let bytes = match (&image.uri, image.buffer_view) {
                (_, Some(view)) => self.buffers.view_at(view.value()).map(<[u8]>::to_vec),
                (Some(uri), _) => self.buffers.fetch(uri),
                _ => Err("it has neither a URI nor a buffer view".to_owned()),
            };
            let bytes = bytes.map_err(fault)?;
            for is_srgb in [false, true] {
                if let Some(&place) = needed.get(&(index, is_srgb)) {
                    let usage = match is_srgb {
                        true => Usage::Colour,
                        false if normal_maps.contains(&TextureId::new(place)) => Usage::Normals,
                        false => Usage::Numbers,
                    };
                    let texture = decoder.texture(&bytes, usage, &mut self.buffers.budget);
                    textures[place as usize] = Some(texture.map_err(fault)?);
                }
            }
        }
        self.textures = textures.into_iter().flatten().collect();
        Ok(())
    }

    fn material(&mut self, it: &json::Material, needed: &mut Needed) -> Result<Material, String> {
        macro_rules! texture {
            ($info:expr, $is_srgb:expr) => {
                match &$info {
                    Some(info) => {
                        let transform = extension!(info, TEXTURE_TRANSFORM);
                        self.texture_use((info.index.value(), $is_srgb), info.tex_coord, transform, needed)?
                    }
                    None => None,
                }
            };
        }
        let (pbr, emission) =
            (&it.pbr_metallic_roughness, fields::<Emission>(extension!(it, EMISSIVE_STRENGTH), EMISSIVE_STRENGTH)?);
        Ok(Material {
            name: it.name.clone().unwrap_or_default(),
            base_colour: pbr.base_color_factor.0,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            emissive: it.emissive_factor.0.map(|part| part * emission.emissive_strength.unwrap_or(1.0)),
            normal_scale: it.normal_texture.as_ref().map_or(1.0, |texture| texture.scale),
            occlusion_strength: it.occlusion_texture.as_ref().map_or(1.0, |texture| texture.strength.0),
            alpha_mode: match it.alpha_mode {
                Checked::Valid(material::AlphaMode::Opaque) => AlphaMode::Opaque,
                Checked::Valid(material::AlphaMode::Mask) => AlphaMode::Mask(it.alpha_cutoff.unwrap_or_default().0),
                Checked::Valid(material::AlphaMode::Blend) => AlphaMode::Blend,
                Checked::Invalid => return Err("its alphaMode must be OPAQUE, MASK or BLEND".to_owned()),
            },
            double_sided: it.double_sided,
            unlit: extension!(it, UNLIT).is_some(),
            base_colour_texture: texture!(pbr.base_color_texture, true),
            metallic_roughness_texture: texture!(pbr.metallic_roughness_texture, false),
            normal_texture: texture!(it.normal_texture, false),
            occlusion_texture: texture!(it.occlusion_texture, false),
            emissive_texture: texture!(it.emissive_texture, true),
        })
    }

    fn texture_use(
        &mut self,
        (index, is_srgb): (usize, bool),
        uv_set: u32,
        transform: Option<&Value>,
        needed: &mut Needed,
    ) -> Result<Option<TextureUse>, String> {
        let (root, transform) = (self.root, fields::<UvTransform>(transform, TEXTURE_TRANSFORM)?);
        let (texture, uv_set) = (nth(&root.textures, index, "texture")?, transform.tex_coord.unwrap_or(uv_set));
        let Some(image) = image_of(texture)?.filter(|_| uv_set <= 1) else {
            let lack =
                if uv_set > 1 { format!("uses TEXCOORD_{uv_set}") } else { "has no image that is read".to_owned() };
            self.warnings.add(format!("texture {index} {lack}, and is left out"));
            return Ok(None);
        };
        nth(&root.images, image, "image")?;
        let sampler = texture
            .sampler
            .map(|it| nth(&root.samplers, it.value(), "sampler"))
            .transpose()?
            .cloned()
            .unwrap_or_default();
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let ((sine, cosine), [u, v]) = (libm::sincosf(transform.rotation), transform.scale.unwrap_or([1.0; 2]));
        let next = needed.len() as u32;
        Ok(Some(TextureUse {
            texture: TextureId::new(*needed.entry((image, is_srgb)).or_insert(next)),
            uv_set,
            uv_transform: [[cosine * u, sine * v, transform.offset[0]], [-sine * u, cosine * v, transform.offset[1]]],
            wrap,
            nearest: sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)),
        }))
    }
}

/// That of an extension, or else the texture's own, which is then a fallback.
fn image_of(texture: &json::Texture) -> Result<Option<usize>, String> {
    for name in IMAGE_SOURCES.into_iter().filter(|name| is_read(name)) {
        if let Some(image) = fields::<ImageSource>(extension!(texture, name), name)?.source {
            return Ok(Some(image));
        }
    }
    // This is how the `gltf` crate marks a texture that has no image of its own.
    Ok(Some(texture.source.value()).filter(|&image| image != u32::MAX as usize))
}
