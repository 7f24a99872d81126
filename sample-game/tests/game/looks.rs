//! What the game's pictures must be like.

use sample_rules::controls::BLAST;
use sim_assets::replay::{Opening, Recorder};
use sim_core::input::Input;

use crate::command::*;
use crate::playthroughs::step;

#[test]
fn a_blast_shows_but_does_not_wash_the_picture_out() {
    let (Some(_), folder) = (tests::gpu(), Folder::new()) else { return };
    let [calm, blasted] = [Input::default(), Input::default().with_tap(BLAST)].map(|first| {
        let mut stage = new_game("arena", 0);
        let (text, level) = (stage.scene.text(), stage.level.clone());
        let (mut world, opening) = (stage.world(), Opening::new("sample-game", &text, Some(&level.collision)));
        let mut recorder =
            Recorder::create(&folder.file("it.replay"), opening, &world, size_of::<Input>() as _).unwrap();
        for input in [first, Input::default(), Input::default()] {
            step(&mut world, &input);
            recorder.record(&world, bytemuck::bytes_of(&input));
        }
        recorder.finish().unwrap();
        folder.report("--headless --replay it.replay --size 160x90 --screenshot it.png");
        let picture = image::open(folder.file("it.png")).unwrap().into_luma8();
        picture.into_raw()
    });
    let share_brighter_by = |levels: u8| {
        let brighter = calm.iter().zip(&blasted).filter(|(calm, blasted)| blasted.saturating_sub(**calm) > levels);
        brighter.count() as f32 / calm.len() as f32
    };
    let share = share_brighter_by(40);
    assert!((0.003..0.08).contains(&share), "{share}");
}
