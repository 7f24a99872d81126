//! Writes `[wind]`, each `[[fabric]]`, which is a shape at rest, and each `[[cloth]]`, with its points as they are.

use sim_core::glam::Vec3;
use sim_core::physics::{ClothDef, ClothId, Fabric, Pin, Wind};

use super::text::{Keys, Lines, Place, bounded, differing};
use super::{Writer, Written};
use crate::scene::handles::raw;

impl Writer<'_> {
    pub(super) fn cloths(&mut self) -> Written {
        let (cloths, mut wind) = (&self.world.cloths, Keys::default());
        differing!(wind, cloths.wind(), Wind::default(); velocity, gusts);
        wind.write_section("[wind]", &mut self.out);
        for id in cloths.fabric_ids() {
            fabric(raw(id)[0], &cloths.fabric(id)?).write_section("[[fabric]]", &mut self.out);
        }
        for id in cloths.ids() {
            self.cloth(id)?.write_section("[[cloth]]", &mut self.out);
        }
        Ok(())
    }

    fn cloth(&self, id: ClothId) -> Result<Keys, sim_core::Error> {
        let (cloth, (definition, handle, gust_seconds)) = (self.world.cloths.get(id)?, self.world.cloths.verbatim(id)?);
        let mut keys = Keys::default().with("name", self.labels.name(id)).with("handle", handle);
        keys.put("fabric", raw(cloth.fabric_id)[0]);
        differing!(keys, definition, ClothDef::new(cloth.fabric_id);
            mass, stretch, shear, bending, thickness, friction, drag, damping, layer, mask, cosmetic);
        keys.unless("gust_seconds", gust_seconds, 0.0).put("origin", Place::rounded(cloth.origin.into()));
        let pins = cloth.fabric.pinned.iter().zip(self.world.cloths.pins(id)?);
        keys.put("pins", Lines(pins.map(|(&point, pin)| self.pin(point, pin)).collect()));
        let points = 0..cloth.fabric.points.len();
        let velocities = Vec::from_iter(points.clone().map(|point| bounded(cloth.velocity(point))));
        keys.put("offsets", Lines(points.map(|point| bounded(cloth.offset(point))).collect()));
        Ok(keys.with("velocities", velocities.iter().any(|&it| it != Vec3::ZERO).then_some(Lines(velocities))))
    }

    fn pin(&self, point: u32, (pin, on_body): (Pin, Vec3)) -> Keys {
        let keys = Keys::default().with("point", point);
        let on = |keys: Keys, body| keys.with("body", self.labels.reference(body)).with("position", on_body);
        match pin {
            Pin::World(place) => keys.with("position", Place::rounded(place)),
            Pin::Body(body, _) if self.world.physics.contains(body) => on(keys, body),
            Pin::Node(body, node, at) if self.world.physics.contains(body) => {
                on(keys, body).with("node", node).with("in_node", at)
            }
            _ => keys,
        }
    }
}

fn fabric(index: u32, fabric: &Fabric<'_>) -> Keys {
    let mut keys = Keys::default().with("index", index);
    match fabric.grid_size() {
        Some(size @ [columns, rows]) => {
            let corners = [0, columns - 1, columns * (rows - 1)].map(|point| fabric.points[point as usize]);
            keys.put("corners", corners).put("points", size)
        }
        None => keys.put("vertices", Lines(fabric.points.to_vec())).put("triangles", Lines(fabric.triangles.to_vec())),
    };
    keys.unless("pinned", fabric.pinned, &[]);
    keys
}
