//! Why a mesh has no decomposition.

use std::fmt;

use sim_assets::Decomposition;

/// Why a mesh was not decomposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The most hulls must be from 1 to [`Decomposition::MAX_HULLS`].
    MaxHulls {
        /// What was asked for.
        requested: u32,
    },
    /// A triangle names a vertex that is missing or not finite.
    BadTriangle {
        /// Its index.
        triangle: usize,
    },
    /// No triangle has an area.
    Empty,
    /// It has so many triangles, or so many large ones, that it would take minutes.
    TooComplex {
        /// How many have an area.
        triangles: usize,
    },
    /// Rounding defeated a convex hull.
    Degenerate,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MaxHulls { requested } => {
                write!(out, "the most hulls must be from 1 to {}, not {requested}", Decomposition::MAX_HULLS)
            }
            Self::BadTriangle { triangle } => {
                write!(out, "triangle {triangle} has a vertex that is missing or not finite")
            }
            Self::Empty => write!(out, "the model is empty: it has no triangle with an area"),
            Self::TooComplex { triangles } => {
                write!(out, "the model's {triangles} triangles would take too long to decompose: use a simpler one")
            }
            Self::Degenerate => write!(out, "the model's hulls cannot be found: try another number of hulls"),
        }
    }
}

impl std::error::Error for Error {}
