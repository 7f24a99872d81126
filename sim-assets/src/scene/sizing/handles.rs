//! The handles that a file chooses, and the room that their indices take.

use sim_core::Capacity;
use sim_core::physics::{BodyDef, CharacterDef, JointDef, Shape};

use crate::scene::handles::{Foretold, complete, span};
use crate::scene::joint::ResumedJoint;
use crate::scene::resumed::Resumed;
use crate::scene::{Colliders, Emitter, Late, Scene};

impl Scene {
    /// In the order in which the scene is realised.
    pub(in crate::scene) fn foretell(&self) -> Foretold {
        type Body<'a> = hecs::Without<(&'a BodyDef, Option<&'a Resumed>, Option<&'a Colliders>), &'a Late>;
        let mut owners = self.list::<Body<'_>, _>(|(body, resumed, listed)| {
            (resumed.map(|it| (it.handle, it.collider)), body.shape != Shape::Empty, listed.cloned())
        });
        owners.extend(self.list::<(&CharacterDef, Option<&Resumed>), _>(|(_, resumed)| {
            (resumed.map(|it| (it.handle, it.collider)), true, None)
        }));
        let colliders = owners.iter().flat_map(|(handles, has_shape, listed)| {
            let own = has_shape.then(|| handles.and_then(|it| it.1));
            own.into_iter().chain(listed.iter().flat_map(|it| it.0.iter().map(|collider| collider.handle)))
        });
        let cloths = |is_cosmetic| self.cloths.iter().filter(move |it| it.definition.cosmetic == is_cosmetic);
        Foretold {
            bodies: complete(owners.iter().map(|it| it.0?.0)),
            colliders: complete(colliders),
            joints: complete(self.list::<(&JointDef, Option<&ResumedJoint>), _>(|it| it.1?.handle)),
            waters: complete(self.water_labels.iter().map(|it| it.handle)),
            cloths: [false, true].map(|is_cosmetic| complete(cloths(is_cosmetic).map(|it| it.handle))),
            emitters: complete(self.list::<&Emitter, _>(|it| it.handle)),
        }
    }

    pub(super) fn span(&self, capacity: Capacity) -> u64 {
        let Foretold { bodies, joints, waters, cloths, emitters, .. } = &self.foretold;
        match capacity {
            Capacity::Bodies => span(bodies),
            Capacity::Joints => span(joints),
            Capacity::Waters => span(waters),
            Capacity::Cloths => span(&cloths[0]).max(span(&cloths[1])),
            Capacity::Emitters => span(emitters),
            _ => 0,
        }
    }
}
