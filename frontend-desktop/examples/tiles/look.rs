//! The map, the hero and the score.

use frontend_desktop::Assets;
use render_wgpu::Typeface;
use sim_assets::Map;
use sim_core::glam::{Vec2, vec2};
use sim_core::render::{Environment, ImageId, MapView, RenderQueue, Sprite, TextStyle};
use sim_core::{Error, World};

use crate::rules::Rules;

/// How many cells fit from the top of the window to its bottom.
const VIEW_CELLS: f32 = 13.0;
const HERO_LAYER: i32 = 100;
const TEXT_LAYER: i32 = 101;

pub struct Look {
    images: Vec<ImageId>,
    /// Standing, and in mid-stride.
    hero: [Sprite; 2],
    typeface: Typeface,
}

impl Look {
    pub fn new(source: &Map, assets: &mut Assets) -> Result<Self, frontend_desktop::Error> {
        let (map, images) = (source.tilemap(), assets.content.add_map(source)?);
        let poses = map.tiles.iter().filter(|tile| map.text(tile.class) == "hero");
        let poses: Vec<_> =
            poses.map(|tile| Sprite::new(images[tile.image as usize], tile.source, Vec2::ZERO)).collect();
        let (&first, &last) = poses.first().zip(poses.last()).ok_or("no tile has the class `hero`".to_owned())?;
        Ok(Self { images, hero: [first, last], typeface: assets.typeface.clone() })
    }

    pub fn draw(&self, rules: &Rules, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        let (map, hero, size) =
            (world.tilemaps.get(rules.map)?, world.physics.character(rules.hero)?, queue.camera().size.as_vec2());
        let (cell, state) = (map.grid.cell_size, &world.game[rules.state]);
        let lag = queue.transform_of(rules.hero)?.translation() - world.physics.body(rules.hero)?.position;
        let feet = rules.space.to_cells(hero.position + lag) * cell;

        let zoom = (size.y / (VIEW_CELLS * cell.y)).clamp(0.01, 100.0);
        let ([first, end], half) = (map.extent().map(|it| it.as_vec2() * cell), size / (2.0 * zoom));
        let view = MapView::at((feet - Vec2::Y * cell).max(first + half).min(end - half)).with_zoom(zoom);
        queue.environment(&Environment::default().with_background(map.grid.background))?;
        queue.tilemap(rules.map, &self.images, &view)?;

        let is_striding = !hero.grounded || (hero.velocity.x.abs() > 0.5 && world.ticks() % 12 < 6);
        let mut sprite = self.hero[usize::from(is_striding)].on_layer(HERO_LAYER);
        sprite.origin = feet - sprite.across / 2.0 - sprite.down;
        queue.sprite_in(&view, sprite.flipped(state.faces_left == 1, false));
        self.draw_score(rules, world, queue);
        Ok(())
    }

    fn draw_score(&self, rules: &Rules, world: &World<'_>, queue: &mut RenderQueue<'_>) {
        let (state, size) = (&world.game[rules.state], queue.camera().size.as_vec2());
        let seconds = state.ticks as f32 * world.physics.tick_seconds();
        let mut notice = |anchor: Vec2, at: Vec2, lines: f32, text: std::fmt::Arguments<'_>| {
            let style = TextStyle::new(self.typeface.font(), size.y / lines).with_anchor(anchor).on_layer(TEXT_LAYER);
            let (extent, margin) = (style.measure(text), Vec2::splat(size.y / 80.0));
            queue.sprite(
                Sprite::panel(at * size - extent * anchor - margin, extent + 2.0 * margin, [20, 24, 40, 190])
                    .on_layer(TEXT_LAYER),
            );
            queue.text(&style, at * size, text);
        };
        let (coins, all, falls, middle) = (state.coins, rules.all_coins, state.falls, Vec2::splat(0.5));
        notice(
            vec2(1.0, 0.0),
            vec2(0.975, 0.04),
            22.0,
            format_args!("Coins {coins}/{all}   Falls {falls}   {seconds:.1} s"),
        );
        if state.has_won == 1 {
            notice(middle, middle, 12.0, format_args!("You won in {seconds:.1} s!\nR plays again."));
        } else if seconds < 5.0 {
            notice(
                middle,
                vec2(0.5, 0.22),
                24.0,
                format_args!("Take every coin, then reach the flag.\nArrows run, and Space jumps."),
            );
        }
    }
}
