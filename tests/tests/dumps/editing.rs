//! Dumps as people name, edit and damage them.

use sim_assets::scene::{Dump, Scene};
use sim_core::glam::Vec3;
use tests::*;

use crate::{load, reload};

const NAMED: &str = r#"
[[body]]
name = "a \"crate\"\r\n'''\u0000 \\ é 箱"
shape.box = [1, 1, 1]
[[body]]
name = "twin"
shape.sphere = 1
position = [9, 0, 0]
repeat = { count = [2, 1, 1], step = [3, 0, 0] }
[[body]]
name = "wall"
kind = "static"
position = [0, -50, 0]
colliders = [{ name = "pane", shape.box = [2, 0.1, 2], breaking_impulse = 5 }, { name = "post", shape.sphere = 1, position = [9, 0, 0] }]
[[character]]
name = "1"
position = [20, 0, 0]
[[joint]]
name = "wall"
kind = "distance"
a = "1"
b = "wall"
anchor_a = [20, 0, 0]
anchor_b = [0, -50, 0]
range = [0, 900]
[[water]]
name = "pond"
position = [90, 0, 0]
half_extents = [1, 1, 1]
density = 9
[[event]]
tick = 0
detach = "post"
"#;

fn dump() -> String {
    let (mut world, stage) = load(NAMED);
    stage.apply_events(&mut world).unwrap();
    run(&mut world, 1);
    reload(&world, Some(&stage));
    Dump::new(&world).with_stage(&stage).text()
}

#[test]
fn names_of_any_text_and_breaking_impulses_survive_even_a_change_of_line_ends() {
    let (mut world, stage) = load(&dump().replace('\n', "\r\n"));
    let names = Vec::from_iter(stage.bodies(&world).chain(stage.characters()).map(|it| it.1.unwrap()));
    assert_eq!(names, ["a \"crate\"\r\n'''\0 \\ é 箱", "twin", "twin", "wall", "post", "1"]);
    assert!(
        stage.colliders(&world).map(|it| it.1).eq(["pane", "post"]) && stage.joints().map(|it| it.1).eq([Some("wall")])
    );
    assert!(dump().contains("name = \"pond\""));
    for _ in 0..240 {
        stage.apply_events(&mut world).unwrap();
        run(&mut world, 1);
    }
    assert_eq!(stage.bodies(&world).last().unwrap().1, Some("pane"));
}

#[test]
fn bodies_may_be_added_to_a_dump_and_deleted_from_it() {
    let (old, old_stage) = load(&dump());
    let [first, second] = Vec::from_iter(old_stage.named(&old, "twin"))[..] else { panic!() };
    let mut sections = Vec::from_iter(dump().split("\n\n").map(str::to_owned));
    sections.remove(sections.iter().position(|it| it.contains("twin")).unwrap());
    sections.insert(2, "[[body]]\nname = 'new'\nshape.hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]".to_owned());
    sections.push("[[event]]\ntick = 0\nchange = 'twin'\nvelocity = [0, 0, 4]".to_owned());

    let (mut world, stage) = load(&sections.join("\n\n"));
    stage.apply_events(&mut world).unwrap();
    assert_eq!((stage.handles().get(first), stage.named(&world, "new").count()), (None, 1));
    assert!(!world.physics.contains(first));
    assert_eq!(world.physics.body(stage.handles().get(second).unwrap()).unwrap().velocity, Vec3::Z * 4.0);
}

#[test]
fn a_fault_in_the_keys_of_a_dump_names_its_line_and_cause() {
    const BODY: &str = "[[body]]\nshape.sphere = 1\nhandle = [0, 1]\n";
    const FABRIC: &str =
        "[[fabric]]\nindex = 0\ncorners = [[0, 0, 0], [1, 0, 0], [0, 0, 1]]\npoints = [2, 2]\n[[cloth]]\n";
    const COLUMN: &str = "[[table]]\nname = 'a'\nhandles = [[0, 1]]\n[[table.column]]\nname = 'b'\ntype = 'f32'\n";
    let faults = [
        ([BODY, BODY], ":6: another body has the index 0"),
        ([BODY, "repeat.count = [2, 1, 1]"], ":3: the copies that `repeat` makes cannot share a `handle`"),
        ([BODY, "collider_handle = [0, 2]"], ":4: a handle's second number must be odd"),
        (
            [BODY, "collider_handle = [4000000000, 1]"],
            ":4: `collider_handle` must be a whole number from 0 to the limit",
        ),
        ([BODY, "force = [0, nan, 0]"], ":4: force"),
        ([BODY, "[[ignore]]\na = 0\nb = 7"], ":6: the ignored pair must name one body, but 7 is not the index"),
        (
            [
                BODY,
                "[[character]]\nname = 'c'\n[[joint]]\nkind = 'ball'\na = 0\nb = 'c'\nanchor = [0, 0, 0]\nposition = 1e30",
            ],
            ":11: a joint's position",
        ),
        (["[[body]]\n", "shape.stored = 3"], ":2: no [[stored]] before this has the index 3"),
        (["[[stored]]\nindex = 0\n", "shape.sphere = 3"], ":3: a stored shape is a hull"),
        ([FABRIC, "fabric = 1"], ":6: no [[fabric]] has the index 1"),
        ([FABRIC, "fabric = 0\noffsets = [[0, 0, 0]]"], "offsets, one for each point"),
        ([FABRIC, "fabric = 0\npins = [{ point = 1 }]"], ":7: point 1 is not among its fabric's `pinned`"),
        ([COLUMN, "values = [1, 2]"], ":7: `values` must have one for each of the table's 1 `handles`"),
        ([COLUMN, "length = 2\nvalues = [[1]]"], ":8: each of these `values` must be a list of 2"),
        (["random = ", "'dice'"], ":1: `random` must be up to 16 hexadecimal digits"),
    ];
    faults.into_iter().for_each(|(text, words)| says(Scene::parse(&text.concat(), "a.toml".as_ref()), words));
}

#[test]
fn a_dump_with_a_line_lost_or_a_number_changed_is_refused_or_runs() {
    let text = std::fs::read_to_string(repository().join("tests/fixtures/dump-1.toml")).unwrap();
    let opened = std::cell::Cell::new(0);
    samples(300, |random| {
        let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
        let place = random.below(lines.len() as u32) as usize;
        let words = Vec::from_iter(lines[place].split_inclusive([' ', '[']).map(str::to_owned));
        let (chosen, new) = (
            random.below(words.len() as u32) as usize,
            ["0", "1", "3", "-1", "900", "1e30", "nan"][random.below(7) as usize],
        );
        let change = |(at, word): (usize, &String)| match word
            .trim_start_matches(|it: char| it.is_ascii_digit() || "-.e".contains(it))
        {
            rest if at >= chosen
                && at < chosen + 3
                && word.starts_with(|it: char| it.is_ascii_digit() || it == '-') =>
            {
                format!("{new}{rest}")
            }
            _ => word.clone(),
        };
        lines[place] =
            if random.below(4) == 0 { String::new() } else { words.iter().enumerate().map(change).collect() };
        if let Ok((mut world, _)) = Scene::parse(&lines.join("\n"), "a.toml".as_ref()).and_then(|it| it.realise_owned())
        {
            for _ in 0..4 {
                world.tick(&sim_core::threads::Serial);
            }
            sim_core::internals::check_invariants(&world);
            opened.set(opened.get() + 1);
        }
    });
    assert!((100..290).contains(&opened.get()), "{opened:?}");
}

#[test]
fn a_dump_that_is_cut_off_at_any_line_is_refused() {
    let text = dump();
    for (end, _) in text.trim_end().match_indices('\n') {
        says(Scene::parse(&text[..end], "a.toml".as_ref()), "the dump is cut off");
    }
    load(&format!("{text}[[body]]\nshape.sphere = 1"));
}

#[test]
fn an_edit_that_moves_a_sleeper_or_turns_sleep_off_wakes_it() {
    let (mut world, _) = load("gravity = [0, 0, 0]\n[[body]]\nshape.sphere = 1");
    run(&mut world, 60);
    let text = Dump::new(&world).text();
    let awake = |from: &str, to: &str| load(&text.replace(from, to)).0.physics.streams().awake;
    assert_eq!(awake("island", "island"), 0);
    assert_eq!([awake("island", "velocity = [5, 0, 0]\nisland"), awake("gravity", "sleep = false\ngravity")], [1, 1]);
}
