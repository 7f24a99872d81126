//! Cuts a concave mesh into convex hulls, so that it can be a dynamic body.
//!
//! parry3d's V-HACD chooses the cuts, on voxels. The hulls are then made from the mesh's own triangles, and merged until
//! there are few enough. This is a crate apart so that a game which loads only cooked hulls does not build parry3d.
//!
//! ```
//! use sim_assets::{Decomposition, Geometry, TriangleMesh};
//! use sim_core::{Transform, glam::Vec3};
//!
//! let mut cross = Geometry::cuboid(1.0, 0.1, 0.1);
//! cross.add(&Geometry::cuboid(0.1, 1.0, 0.1), Transform::at(Vec3::X * 0.3));
//! let mesh = TriangleMesh::new(cross.primitive().positions.to_vec(), cross.primitive().triangles.to_vec());
//!
//! let pieces = sim_decompose::decompose(&mesh, Decomposition::DEFAULT_MAX_HULLS)?;
//! assert!(pieces.hulls().len() > 1);
//! # Ok::<(), sim_decompose::Error>(())
//! ```

mod base;
mod cells;
mod error;
mod hull;
mod merge;
mod surface;
mod volume;

use std::panic::catch_unwind;

use sim_assets::{Decomposition, TriangleMesh};

pub use self::error::Error;
use self::hull::Hull;
use self::surface::Surface;

/// A mesh that fills this much of its hull is taken to be convex.
const CONVEX_FILL: f32 = 0.98;

/// At most `max_hulls` hulls that together are near the solid that `mesh` bounds, in the mesh's frame.
///
/// The mesh need not be welded, and its pieces may overlap. An open one is a thin shell, unless only its base is
/// missing.
pub fn decompose(mesh: &TriangleMesh, max_hulls: u32) -> Result<Decomposition, Error> {
    if !(1..=Decomposition::MAX_HULLS).contains(&max_hulls) {
        return Err(Error::MaxHulls { requested: max_hulls });
    }
    let surface = Surface::new(mesh)?;
    // parry3d asserts where rounding defeats its hulls.
    catch_unwind(|| decompose_surface(surface, max_hulls)).unwrap_or(Err(Error::Degenerate))
}

fn decompose_surface(mut surface: Surface, max_hulls: u32) -> Result<Decomposition, Error> {
    let given = surface.triangles.len();
    surface.triangles.extend(base::caps(&surface.triangles));
    let resolution = cells::resolution(&surface)?;
    let volume = volume::enclosed(&surface, resolution);
    if volume.is_none() {
        // It is a shell even so, such as a tube, and its base stays open.
        surface.triangles.truncate(given);
    }
    let surface = &surface;
    let whole = Hull::around(surface.triangles.as_flattened()).ok_or(Error::Degenerate)?;
    let hulls = if max_hulls == 1 || volume.is_some_and(|volume| volume >= CONVEX_FILL * whole.volume) {
        vec![whole]
    } else {
        let cells = cells::cut(surface, resolution, max_hulls);
        let pieces = cells.iter().map(|cell| cell.points(surface)).filter(|points| !points.is_empty());
        let pieces = pieces.map(|points| Hull::around(&points)).collect::<Option<_>>().ok_or(Error::Degenerate)?;
        merge::down_to(pieces, max_hulls as usize).ok_or(Error::Degenerate)?
    };
    let fill = volume.map_or(1.0, |volume| volume / hulls.iter().map(|hull| hull.volume).sum::<f32>());
    let corners = hulls.iter().map(|hull| hull.corners.iter().map(|&corner| surface.to_mesh(corner)).collect());
    Decomposition::new(corners.collect(), fill).map_err(|_| Error::Degenerate)
}
