#![expect(clippy::disallowed_methods, reason = "glam's arithmetic is the oracle")]

use benches::poses::{LocalPose, affine, with_figure};
use sim_assets::Model;
use sim_core::animation::{
    AnimatorId, Channel, ClipDef, ClipId, Interpolation, NodeDef, Play, Property, RigDef, SkinJoint,
};
use sim_core::glam::{Quat, Vec3};
use sim_core::lanes::{Lanes, Quats};
use sim_core::{Capacities, OwnedWorld, Random, Settings, Transform, World, internals};
use tests::*;

fn stage(rig: &RigDef<'_>) -> (OwnedWorld, AnimatorId) {
    let capacities = Capacities::new().with_rigs(1).with_rig_bytes(rig.bytes().unwrap()).with_animators(1);
    let mut world = world_with(capacities.with_frame_bytes(1 << 18), Settings::default());
    let rig = world.animation.add_rig(rig).unwrap();
    let animator = world.animation.create(rig).unwrap();
    (world, animator)
}

/// The largest difference from the plain evaluation, as a share of each transform's size.
fn error(world: &mut World<'_>, animator: AnimatorId, rig: &RigDef<'_>, expected: &LocalPose) -> f32 {
    let mut nodes = Vec::new();
    expected.place(rig, &mut nodes);
    world.frame.rewind();
    let pose = world.animation.pose(animator, &world.frame).unwrap();
    assert_eq!(
        (pose.nodes.len(), pose.palette.len(), pose.morph_weights.len()),
        (nodes.len(), rig.joints.len(), expected.weights.len())
    );
    let palette = rig.joints.iter().map(|joint| nodes[joint.node as usize] * affine(joint.inverse_bind));
    let transforms =
        pose.nodes.iter().chain(pose.palette).zip(nodes.iter().copied().chain(palette)).map(|(&ours, plain)| {
            let (ours, plain) = (affine(ours).to_cols_array(), plain.to_cols_array());
            let size = plain.iter().fold(1.0, |size, it| Lanes::max(size, it.abs()));
            ours.iter().zip(plain).fold(0.0, |worst, (a, b)| Lanes::max(worst, (a - b).abs() / size))
        });
    transforms.chain(pose.morph_weights.iter().zip(&expected.weights).map(|(a, b)| (a - b).abs())).fold(0.0, Lanes::max)
}

/// Compares each clip at some times, before and after its keys too, and returns the worst error.
fn worst_error(rig: &RigDef<'_>) -> f32 {
    let (mut world, animator) = stage(rig);
    let mut worst = error(&mut world, animator, rig, &LocalPose::at_rest(rig));
    for (number, clip) in (0..).zip(rig.clips) {
        let keys: Vec<_> = clip.channels.iter().flat_map(|it| it.times).copied().collect();
        let seconds = keys.iter().copied().fold(0.0, Lanes::max);
        for time in (0..25).map(|step| seconds * step as f32 / 23.0).chain(keys.into_iter().take(6)) {
            world.animation.play(animator, &Play::once(ClipId::new(number)).starting_at(time), 0.0).unwrap();
            let mut expected = LocalPose::at_rest(rig);
            expected.sample(clip.channels, time);
            worst = Lanes::max(worst, error(&mut world, animator, rig, &expected));
        }
    }
    worst
}

fn with_any_rig(random: &mut Random, with: impl FnOnce(&RigDef<'_>)) {
    let count = 1 + random.below(40);
    let node = |index: u32| {
        let mut node = NodeDef::new("")
            .at(random.direction())
            .with_rotation(any_rotation(random))
            .with_scale(Vec3::ONE + random.direction() * 0.3);
        node.parent = (index > 0 && random.below(5) > 0).then(|| random.below(index));
        node
    };
    let nodes: Vec<_> = (0..count).map(node).collect();
    let joints: Vec<_> = (0..count / 2)
        .map(|_| {
            SkinJoint::new(random.below(count), Transform::new(random.direction(), any_rotation(random), Vec3::ONE))
        })
        .collect();
    let timelines = [&[0.5][..], &[0.0, 0.3, 0.35, 1.0], &[0.2, 0.6, 0.6, 0.9]];
    let mut targets = vec![(Property::MorphWeights, 1, 18), (Property::MorphWeights, 0, 1)];
    targets.extend((0..count).flat_map(|node| {
        [(Property::Translation, node, 3), (Property::Rotation, node, 4), (Property::Scale, node, 3)]
    }));
    targets.retain(|_| random.below(4) > 0);
    let mut style = (0, Interpolation::Linear);
    let keys = targets.iter().map(|&(_, _, width)| {
        if random.below(20) == 0 {
            style = (
                random.below(3) as usize,
                [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic][random.below(3) as usize],
            );
        }
        let entries = timelines[style.0].len() * if style.1 == Interpolation::Cubic { 3 } else { 1 };
        let value = |_| {
            if width == 4 {
                any_rotation(random).to_array().to_vec()
            } else {
                (0..width).map(|_| random.range(0.5, 1.3)).collect()
            }
        };
        (style, (0..entries).flat_map(value).collect::<Vec<_>>())
    });
    let keys: Vec<_> = keys.collect();
    let channels = targets.iter().zip(&keys).map(|(&(property, target, _), ((timeline, style), values))| {
        Channel::new(property, target, timelines[*timeline], values).with_interpolation(*style)
    });
    with(
        &RigDef::new(&nodes, &[ClipDef::new("", &channels.collect::<Vec<_>>())])
            .with_joints(&joints)
            .with_morph_weights(&[0.25; 20]),
    );
}

#[test]
fn any_rigs_poses_agree_with_the_specifications_formulas() {
    samples(100, |random| with_any_rig(random, |rig| assert!(worst_error(rig) < 1e-4, "{}", worst_error(rig))));
}

#[test]
fn every_real_models_poses_agree_with_the_specifications_formulas() {
    let Some(files) = data_files(&["gltf", "glb"]) else { return };
    let models =
        files.iter().filter_map(|file| Some((file, Model::load(file).ok().filter(|it| it.clip_names().len() > 0)?)));
    let errors: Vec<_> =
        models.map(|(file, model)| (model.with_rig(worst_error), model.clip_names().len(), file)).collect();
    assert!(!errors.is_empty() && errors.iter().all(|it| it.0 < 1e-4), "{errors:?}");
    println!(
        "{} clips, worst {}",
        errors.iter().map(|it| it.1).sum::<usize>(),
        errors.iter().map(|it| it.0).fold(0.0, Lanes::max)
    );
}

#[test]
fn poses_have_the_same_bits_on_every_back_end() {
    samples(20, |random| {
        with_any_rig(random, |rig| {
            let (mut world, animator) = stage(rig);
            world
                .animation
                .blend(
                    animator,
                    &[0.25, 0.7].map(|time| Play::once(ClipId::new(0)).starting_at(time).with_weight(0.4)),
                    0.0,
                )
                .unwrap();
            let poses = internals::testable_back_ends().map(|simd| {
                (world.set_simd(simd), format!("{:?}", world.animation.pose(animator, &world.frame).unwrap())).1
            });
            assert_eq!(poses.collect::<std::collections::HashSet<_>>().len(), 1);
        });
    });
}

#[test]
fn slerp_turns_at_a_steady_rate_over_any_arc() {
    samples(2000, |random| {
        let (start, axis, angle, fraction) =
            (any_rotation(random), random.direction(), random.range(0.0, 3.13), random.range(0.0, 1.0));
        let [end, expected] = [1.0, fraction].map(|part| start * Quat::from_axis_angle(axis, angle * part));
        let found =
            Quats::<f32>::splat(start).slerp(Quats::splat(if random.below(2) == 0 { end } else { -end }), fraction);
        assert!(Quat::from(found).abs_diff_eq(expected, 1e-6));
    });
}

#[test]
fn a_cross_fade_is_linear_and_asking_again_does_not_disturb_it() {
    with_figure(|rig| {
        let (mut world, animator) = stage(rig);
        world.animation.play(animator, &Play::looped(ClipId::new(0)), 0.0).unwrap();
        run(&mut world, 70);
        for tick in 1..=30 {
            world.animation.play(animator, &Play::looped(ClipId::new(1)).with_speed(2.0), 0.5).unwrap();
            run(&mut world, 1);
            let [mut expected, mut other] = [(); 2].map(|()| LocalPose::at_rest(rig));
            expected.sample(rig.clips[0].channels, (6 + tick) as f32 / 60.0);
            other.sample(rig.clips[1].channels, tick as f32 / 30.0);
            expected.blend(&other, tick as f32 / 30.0);
            assert!(error(&mut world, animator, rig, &expected) < 1e-3, "tick {tick}");
        }
        assert!(world.animation.playing(animator).unwrap().map(|it| (it.clip.index(), it.weight)).eq([(1, 1.0)]));
    });
}

#[test]
fn weights_keep_their_sum_however_fades_are_interrupted() {
    with_figure(|rig| {
        let ((mut world, animator), mut random) = (stage(rig), Random::new(1));
        world.animation.play(animator, &Play::looped(ClipId::new(0)), 0.0).unwrap();
        for _ in 0..3000 {
            let play = [
                Play::looped(ClipId::new(0)),
                Play::once(ClipId::new(1)),
                Play::once(ClipId::new(1)).starting_at(0.0),
                Play::looped(ClipId::new(1)).with_speed(-1.0),
            ][random.below(4) as usize];
            world.animation.play(animator, &play, random.range(0.0, 1.0)).unwrap();
            run(&mut world, random.below(6));
            let sum: f32 = world.animation.playing(animator).unwrap().map(|it| it.weight).sum();
            assert!((sum - 1.0).abs() < 1e-4, "{sum}");
        }
    });
}

#[test]
fn a_clip_that_plays_once_holds_its_end_and_an_attachment_follows_its_node() {
    let slide = [Channel::new(Property::Translation, 0, &[0.0, 1.0], &[0.0, 0.0, 0.0, 6.0, 0.0, 0.0])];
    let nodes =
        [NodeDef::new("arm").with_rotation(turn(Vec3::Z, 90.0)), NodeDef::new("hand").with_parent(0).at(Vec3::X)];
    let (mut world, animator) = stage(&RigDef::new(&nodes, &[ClipDef::new("slide", &slide)]));
    world.animation.play(animator, &Play::once(ClipId::new(0)), 0.0).unwrap();
    for (ticks, x, before, finished) in [(30, 3.0, 2.95, false), (60, 6.0, 6.0, true)] {
        run(&mut world, ticks);
        let hand = world.animation.attachment(animator, 1, &world.frame).unwrap();
        assert!(
            hand.translation().abs_diff_eq(Vec3::new(x, 1.0, 0.0), 1e-4)
                && hand.rotation().abs_diff_eq(nodes[0].rotation, 1e-6)
        );
        assert_eq!(
            (world.frame.used(), world.animation.playing(animator).unwrap().next().unwrap().finished),
            (0, finished)
        );
        assert!(
            (world.animation.pose_before(animator, 1.0 / 120.0, &world.frame).unwrap().nodes[0].translation().x
                - before)
                .abs()
                < 1e-4
        );
    }
    says(world.animation.play(animator, &Play::once(ClipId::new(1)), 0.0), "clip 1 is out of range: there are 1");
    says(world.animation.attachment(animator, 2, &world.frame), "node 2 is out of range");
}

#[test]
fn a_rig_that_makes_no_sense_is_refused() {
    let with = |channel: Channel<'_>| RigDef::new(&[NodeDef::new("")], &[ClipDef::new("", &[channel])]).validate();
    says(RigDef::new(&[NodeDef::new("").with_parent(0)], &[]).validate(), "after its parent");
    says(with(Channel::new(Property::Scale, 1, &[0.0], &[1.0; 3])), "node 1 is out of range");
    says(with(Channel::new(Property::Scale, 0, &[1.0, 0.0], &[1.0; 6])), "not in order");
    says(with(Channel::new(Property::Rotation, 0, &[0.0], &[1.0; 3])), "there must be 4");
    says(with(Channel::new(Property::Scale, 0, &[0.0], &[f32::NAN; 3])), "finite");
    says(with(Channel::new(Property::MorphWeights, 0, &[0.0], &[1.0])), "morph weight 0 is out of range");
    says(with(Channel::new(Property::Scale, 0, &[], &[])), "no keys");
}

#[test]
fn a_retargeted_pose_is_the_other_rigs_clips_at_the_same_share_of_their_length_and_changes_no_hash() {
    let capacities = Capacities::new().with_rigs(2).with_rig_bytes(1 << 15).with_animators(1).with_frame_bytes(1 << 16);
    let (mut world, nodes) = (world_with(capacities, Settings::default()), [NodeDef::new("")]);
    let slide = |times, values| [Channel::new(Property::Translation, 0, times, values)];
    let (timing, still, rise) =
        (slide(&[0., 1.], &[0.; 6]), slide(&[0., 9.], &[0.; 6]), slide(&[0., 4.], &[0., 0., 0., 0., 8., 0.]));
    let own = world.animation.add_rig(&RigDef::new(&nodes, &[ClipDef::new("", &timing)])).unwrap();
    let animator = world.animation.create(own).unwrap();
    world.animation.play(animator, &Play::looped(ClipId::new(0)), 0.0).unwrap();
    run(&mut world, 30);
    let (hash, clips) = (world.hash(), [ClipDef::new("", &still), ClipDef::new("", &rise)]);
    let other = world.animation.add_rig(&RigDef::new(&nodes, &clips)).unwrap();
    let height = |seconds, clips: &[u32]| {
        world
            .animation
            .retargeted_pose(animator, seconds, other, clips, &world.frame)
            .map(|it| it.nodes[0].translation().y)
    };
    assert!((height(0.0, &[1]).unwrap() - 4.0).abs() < 1e-4 && (height(0.25, &[1]).unwrap() - 2.0).abs() < 1e-4);
    says(height(0.0, &[2]), "clip");
    says(height(0.0, &[1, 1]), "clips to stand in");
    assert_eq!(world.hash(), hash);
}
