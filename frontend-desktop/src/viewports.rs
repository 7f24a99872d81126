//! Drawing a game's several cameras.

use render_wgpu::wgpu::TextureView;
use render_wgpu::{Content, FrameReport};
use sim_core::World;
use sim_core::render::{Camera, Frame, RenderQueue};

use crate::{Assets, Desktop, Error, Game};

impl Desktop {
    /// Draws each of the renderer's viewports, and returns how many draws were dropped.
    pub(crate) fn draw_viewports(
        &mut self,
        world: &mut World<'_>,
        assets: &Assets,
        game: &dyn Game,
        target: &TextureView,
        fraction: f32,
    ) -> Result<u64, Error> {
        let (limits, mut dropped) = (assets.limits_with(false, self.shell.shows_colliders), 0);
        for index in 0..self.renderer.viewports().len() {
            let [width, height] =
                self.renderer.viewports()[index].size([target.texture().width(), target.texture().height()]);
            world.draw.rewind();
            let mut queue = RenderQueue::new(world, &limits, &Camera::new(width, height), fraction)?;
            game.draw_viewport(world, &mut queue, index)?;
            if self.shell.shows_colliders {
                queue.contacts();
                queue.colliders(self.shell.outline_distance);
            }
            let frame = queue.finish();
            self.renderer.render_viewport(&assets.content, &frame, target, index)?;
            dropped += frame.dropped.total();
        }
        Ok(dropped)
    }

    /// Draws the frame that fills the window, over those if there are any.
    pub(crate) fn render(
        &mut self,
        content: &Content,
        frame: &Frame<'_>,
        target: &TextureView,
    ) -> Result<FrameReport, Error> {
        Ok(match self.renderer.viewports() {
            [] => self.renderer.render(content, frame, target)?,
            _ => self.renderer.render_over(content, frame, target)?,
        })
    }
}
