//! What frames refer to by handle: meshes, materials, their textures, the images of sprites, and environment maps.

mod environment_maps;
mod images;
mod materials;
mod meshes;
mod textures;

use std::sync::Arc;

use sim_assets::model::{Material, Primitive, TextureId, TextureUse};
use sim_assets::{EnvironmentMap, FontAtlas, Geometry, Map, Model, Texture};
use sim_core::Transform;
use sim_core::render::{
    Drawable, EnvironmentMapId, Font, Frame, Glyph, ImageId, MaterialId, MeshId, ModelPart, PassId, RenderQueue, Sprite,
};

pub(crate) use self::environment_maps::GpuEnvironmentMap;
use self::environment_maps::Prefilter;
pub use self::images::Filter;
pub(crate) use self::images::Images;
pub(crate) use self::materials::{GpuMaterial, Materials};
pub(crate) use self::meshes::{GpuMesh, Meshes};
use crate::custom::screen_pass::ScreenPass;
use crate::custom::{self, StoredPass};
use crate::device::make;
use crate::{CustomPass, Error, Shader, Stage, Wgsl};

/// Meshes, materials and images on a device. Each kind is numbered from 0, in the order of adding.
///
/// Dropping it frees them all, so give each level its own. Adding allocates: do it between frames.
///
/// ```
/// use sim_assets::{Geometry, model::Material};
/// # let Ok(gpu) = render_wgpu::Gpu::headless() else { return Ok(()) };
///
/// let mut content = render_wgpu::Content::new(&gpu.device, &gpu.queue);
/// let mesh = content.add_mesh(&Geometry::sphere(2.0).primitive())?;
/// let material = content.add_material(&Material::coloured([0.8, 0.1, 0.1]))?;
/// assert_eq!(content.drawable(mesh, material)?.radius.round(), 2.0);
/// # Ok::<(), render_wgpu::Error>(())
/// ```
pub struct Content {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(crate) meshes: Meshes,
    pub(crate) materials: Materials,
    pub(crate) images: Images,
    pub(crate) environment_maps: Vec<GpuEnvironmentMap>,
    /// Built for the first of those.
    prefilter: Option<Prefilter>,
    passes: Vec<StoredPass>,
    /// Of the game's materials and screen passes.
    shaders: Vec<Shader>,
}

/// A model's parts, as some content numbered them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawnModel {
    /// For [`RenderQueue::animated`]. Remove those that are not to be seen.
    pub parts: Vec<ModelPart>,
    /// Where each of the rig's nodes is at rest.
    nodes: Vec<Transform>,
}

/// A font's glyphs, as some content numbered their image. A clone shares them.
#[derive(Clone, Debug)]
pub struct Typeface {
    image: ImageId,
    line_height: f32,
    glyphs: Arc<[Glyph]>,
}

impl Content {
    /// With nothing in it.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (materials, images) = (Materials::new(device, queue), Images::new(device, queue));
        Self {
            device: device.clone(),
            queue: queue.clone(),
            meshes: Meshes::new(device, queue),
            materials,
            images,
            environment_maps: Vec::new(),
            prefilter: None,
            passes: Vec::new(),
            shaders: Vec::new(),
        }
    }

    /// The device that it is on, for the pipelines and buffers of a [`CustomPass`].
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// That device's.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Adds a mesh and a material for it.
    pub fn add_shape(&mut self, geometry: &Geometry, material: &Material) -> Result<Drawable, Error> {
        let (material, mesh) = (self.add_material(material)?, self.add_mesh(&geometry.primitive())?);
        self.drawable(mesh, material)
    }

    /// Adds a model's meshes, materials and textures.
    pub fn add_model(&mut self, model: &Model) -> Result<DrawnModel, Error> {
        let textures: Vec<_> = model.textures().iter().map(|texture| self.add_texture(texture)).collect();
        let first_mesh = MeshId::new(self.meshes.list.len() as u32);
        let first_material = MaterialId::new(self.materials.list.len() as u32);
        for material in model.materials() {
            let renumber = |used: TextureUse| textures[used.texture.index()];
            self.materials.add(&self.device, material, material.textures().map(|used| used.map(renumber)), None)?;
        }
        model.primitives().try_for_each(|primitive| self.add_mesh(&primitive).map(drop))?;
        let nodes = model.with_rig(|rig| {
            rig.nodes.iter().fold(Vec::new(), |mut placed: Vec<Transform>, node| {
                let local = Transform::new(node.translation, node.rotation, node.scale);
                placed.push(node.parent.map_or(local, |parent| placed[parent as usize] * local));
                placed
            })
        });
        Ok(DrawnModel { parts: model.drawn_parts(first_mesh, first_material), nodes })
    }

    /// Adds a mesh, whatever its `material` says. With no normals it is flat, and with no tangents it has no bumps.
    pub fn add_mesh(&mut self, primitive: &Primitive<'_>) -> Result<MeshId, Error> {
        self.meshes.add(&self.device, &self.queue, primitive)
    }

    /// Adds a material, whose textures are from [`add_texture`](Self::add_texture).
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId, Error> {
        self.materials.add(&self.device, material, material.textures().map(|used| used.map(|it| it.texture)), None)
    }

    /// Adds a material whose WGSL moves the vertices of `material`, or changes its surface. It defines either or both of:
    ///
    /// ```wgsl
    /// fn move_vertex(vertex: MeshVertex) -> MeshVertex
    /// fn set_surface(point: SurfacePoint, pbr: Pbr) -> Pbr
    /// ```
    ///
    /// Skins and morphs are applied before them, and lights, shadows and fog after. `docs/rendering.md` lists the fields.
    pub fn add_custom_material(&mut self, material: &Material, source: &Wgsl) -> Result<(MaterialId, Shader), Error> {
        let shader = custom::material::shader(&self.device, material, source)?;
        let textures = material.textures().map(|used| used.map(|it| it.texture));
        let id = self.materials.add(&self.device, material, textures, Some(shader.clone()))?;
        self.shaders.push(shader.clone());
        Ok((id, shader))
    }

    /// Adds a pass over the scene's light, for [`RenderQueue::pass`]. Its WGSL defines
    /// `fn shade_pixel(pixel: vec2f) -> vec4f`, and may call `scene_colour`, `scene_depth` and `scene_position`.
    pub fn add_screen_pass(&mut self, source: &Wgsl) -> Result<(PassId, Shader), Error> {
        let pass = ScreenPass::new(&self.device, source)?;
        let shader = pass.shader.clone();
        let id = self.store_pass(StoredPass::Screen(pass))?;
        self.shaders.push(shader.clone());
        Ok((id, shader))
    }

    /// Adds a pass that records its own commands, for [`RenderQueue::pass`].
    pub fn add_custom_pass(&mut self, stage: Stage, pass: Arc<dyn CustomPass>) -> Result<PassId, Error> {
        self.store_pass(StoredPass::Custom(stage, pass))
    }

    /// Adds a texture for materials, with mipmaps. Levels that are too large for the device are left out.
    pub fn add_texture(&mut self, texture: &Texture) -> TextureId {
        self.materials.textures.push(textures::for_material(&self.device, &self.queue, texture));
        TextureId::new(self.materials.textures.len() as u32 - 1)
    }

    /// A mesh with a material, for a render queue. If the material is blended, it casts no shadow.
    pub fn drawable(&self, mesh: MeshId, material: MaterialId) -> Result<Drawable, Error> {
        let GpuMesh { centre, radius, .. } = *nth(&self.meshes.list, mesh.index(), "mesh")?;
        let is_blended = nth(&self.materials.list, material.index(), "material")?.is_blended;
        Ok(Drawable::new(mesh, material, centre, radius).with_blended(is_blended).with_casts_shadow(!is_blended))
    }

    /// Adds an image for sprites.
    pub fn add_image(&mut self, texture: &Texture, filter: Filter) -> Result<ImageId, Error> {
        self.images.add(&self.device, &self.queue, texture, filter)
    }

    /// Adds a map's images, and returns their handles for [`RenderQueue::tilemap`].
    pub fn add_map(&mut self, map: &Map) -> Result<Vec<ImageId>, Error> {
        map.images().iter().map(|image| self.add_image(image, Filter::Sharp)).collect()
    }

    /// Adds a font's image.
    pub fn add_font(&mut self, atlas: &FontAtlas) -> Result<Typeface, Error> {
        let image = self.add_image(&atlas.texture, Filter::Smooth)?;
        Ok(Typeface { image, line_height: atlas.line_height, glyphs: atlas.glyphs.as_slice().into() })
    }

    /// Adds a map for a frame's [environment](sim_core::render::Environment), and filters it for every roughness.
    pub fn add_environment_map(&mut self, map: &EnvironmentMap) -> Result<EnvironmentMapId, Error> {
        let filtered = make::checked(&self.device, || {
            let prefilter = self.prefilter.get_or_insert_with(|| Prefilter::new(&self.device));
            Ok(prefilter.filter(&self.device, &self.queue, map))
        })?;
        self.environment_maps.push(filtered);
        Ok(EnvironmentMapId::new(self.environment_maps.len() as u32 - 1))
    }

    fn store_pass(&mut self, pass: StoredPass) -> Result<PassId, Error> {
        Error::check_range("the number of passes", self.passes.len() as u64 + 1, 0, Frame::MOST_PASSES.into())?;
        self.passes.push(pass);
        Ok(PassId::new(self.passes.len() as u32 - 1))
    }

    /// Those that a frame asks for.
    pub(crate) fn passes_at(&self, frame: &Frame<'_>, stage: Stage) -> impl Iterator<Item = &StoredPass> {
        frame.passes().map(|pass| &self.passes[pass.index()]).filter(move |pass| pass.stage() == stage)
    }

    pub(crate) fn upload_parameters(&self) {
        self.shaders.iter().for_each(|shader| shader.upload_parameters(&self.queue));
    }

    /// Whether it has all that a frame names.
    pub(crate) fn check(&self, frame: &Frame<'_>) -> Result<(), Error> {
        let mut batches = [frame.opaque, frame.blended, frame.unseen_casters].into_iter().flatten();
        batches.try_for_each(|batch| self.drawable(batch.mesh, batch.material).map(drop))?;
        frame.passes().try_for_each(|pass| nth(&self.passes, pass.index(), "pass").map(drop))?;
        if let Some(map) = frame.environment.map {
            nth(&self.environment_maps, map.index(), "environment map")?;
        }
        let of_particles = frame.particle_styles.iter().filter_map(|style| style.image);
        let images = frame.sprite_batches.iter().map(|batch| batch.texture).chain(of_particles);
        let mut images = images.filter(|&it| it != Sprite::PLAIN);
        images.try_for_each(|image| nth(&self.images.list, image.index(), "image").map(drop))
    }
}

impl DrawnModel {
    /// Adds its parts at rest, with no skinning or morphing. This needs no rig or animator.
    pub fn draw(&self, queue: &mut RenderQueue<'_>, transform: Transform) {
        for part in &self.parts {
            let node = self.nodes.get(part.node as usize).filter(|_| part.joints.is_empty());
            queue.mesh(&part.drawable, transform * node.map_or(part.offset, |&node| node * part.offset));
        }
    }
}

impl Typeface {
    /// For a [text style](sim_core::render::TextStyle).
    pub fn font(&self) -> Font<'_> {
        Font::new(self.image, self.line_height, &self.glyphs)
    }
}

fn nth<'a, T>(list: &'a [T], index: usize, what: &'static str) -> Result<&'a T, Error> {
    list.get(index).ok_or(Error::Unknown { what, number: index as u32, count: list.len() })
}
