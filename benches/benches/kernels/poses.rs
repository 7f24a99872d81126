//! A figure of the knight's size: blending two local poses, and a whole cross-fade from clips to palette.

use benches::poses::{LocalPose, affine, with_figure};
use divan::{Bencher, black_box};
use sim_core::animation::{Channel, ClipId, Play};
use sim_core::lanes::{Block, Simd};
use sim_core::memory::HeapRegion;
use sim_core::{Capacities, Settings, World, internals};

const FIGURES: usize = 200;

mod blending {
    use super::*;

    fn poses() -> [LocalPose; 2] {
        with_figure(|rig| {
            let mut poses = [(); 2].map(|()| LocalPose::at_rest(rig));
            poses.iter_mut().zip(rig.clips).for_each(|(pose, clip)| pose.sample(clip.channels, 0.4));
            poses
        })
    }

    #[divan::bench(args = Simd::available(), sample_count = 500)]
    fn evenframe(bencher: Bencher<'_, '_>, simd: Simd) {
        let [mut pose, other] = poses().map(|pose| {
            let mut blocks = vec![Block([1.0; 16]); pose.nodes.len().div_ceil(16) * 10];
            for (index, node) in pose.nodes.iter().enumerate() {
                let values =
                    [&node.translation.to_array()[..], &node.scale.to_array(), &node.rotation.to_array()].concat();
                blocks[index / 16 * 10..].iter_mut().zip(values).for_each(|(block, value)| block.0[index % 16] = value);
            }
            blocks
        });
        bencher.counter(FIGURES).bench_local(|| {
            (0..FIGURES).for_each(|_| internals::blend_poses(simd, black_box(&mut pose), &other, black_box(0.3)))
        });
    }

    #[divan::bench(sample_count = 500)]
    fn plain(bencher: Bencher<'_, '_>) {
        let [mut pose, other] = poses();
        bencher
            .counter(FIGURES)
            .bench_local(|| (0..FIGURES).for_each(|_| black_box(&mut pose).blend(&other, black_box(0.3))));
    }
}

mod cross_fade {
    use super::*;

    fn time_of(figure: usize) -> f32 {
        figure as f32 * 0.37 % 1.0
    }

    #[divan::bench(args = Simd::available(), sample_count = 300)]
    fn evenframe(bencher: Bencher<'_, '_>, simd: Simd) {
        let capacities = Capacities::new()
            .with_rigs(1)
            .with_rig_bytes(1 << 20)
            .with_animators(FIGURES as u32)
            .with_frame_bytes(1 << 16);
        let mut region = HeapRegion::new(&capacities).unwrap();
        let mut world = World::new(&mut region, &capacities, &Settings::default()).unwrap();
        world.set_simd(simd);
        let rig = with_figure(|rig| world.animation.add_rig(rig)).unwrap();
        let animators: Vec<_> = (0..FIGURES).map(|_| world.animation.create(rig).unwrap()).collect();
        for (figure, &animator) in animators.iter().enumerate() {
            let plays = [(0, 0.7), (1, 0.3)]
                .map(|(clip, weight)| Play::looped(ClipId::new(clip)).with_weight(weight).starting_at(time_of(figure)));
            world.animation.blend(animator, &plays, 0.0).unwrap();
        }
        bencher.counter(FIGURES).bench_local(|| {
            for &animator in &animators {
                world.frame.rewind();
                black_box(world.animation.pose(animator, &world.frame).unwrap());
            }
        });
    }

    /// With `skips_constants` it too has the channels that never change baked into a pose for each clip.
    #[divan::bench(args = [true, false], sample_count = 300)]
    fn plain(bencher: Bencher<'_, '_>, skips_constants: bool) {
        with_figure(|rig| {
            let clips = [0, 1].map(|clip| {
                let (mut base, channels) = (LocalPose::at_rest(rig), rig.clips[clip].channels);
                base.sample(channels, 0.0);
                let moves = |it: &Channel<'_>| !skips_constants || it.times.len() > 2;
                (base, channels.iter().copied().filter(moves).collect::<Vec<_>>())
            });
            let inverse_binds: Vec<_> =
                rig.joints.iter().map(|joint| (joint.node as usize, affine(joint.inverse_bind))).collect();
            let (mut poses, mut nodes, mut palette) =
                ([(); 2].map(|()| LocalPose::at_rest(rig)), Vec::new(), Vec::new());
            bencher.counter(FIGURES).bench_local(|| {
                for figure in 0..FIGURES {
                    for (pose, (base, channels)) in poses.iter_mut().zip(&clips) {
                        pose.nodes.copy_from_slice(&base.nodes);
                        pose.sample(channels, time_of(figure));
                    }
                    let [pose, other] = &mut poses;
                    pose.blend(other, 0.3);
                    pose.place(rig, &mut nodes);
                    palette.clear();
                    palette.extend(inverse_binds.iter().map(|&(node, inverse_bind)| nodes[node] * inverse_bind));
                    black_box(&palette);
                }
            });
        });
    }
}
