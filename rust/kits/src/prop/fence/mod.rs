//! Fences. A run is a line of posts on the ground, and each span is sheared and stretched from one post to the next. So
//! rails meet at the same height and thickness whatever the slope, and posts stay upright.

mod posts;

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, DVec3, Mat3, Vec3, Vec3Swizzles};
use schemars::JsonSchema;
use serde::Deserialize;
use strewn_geometry::names::{self, UnknownName};
use strewn_geometry::{Aabb, Footprint, Hash, Level, Limit, Material, Piece, Recipe};

pub use posts::{MOST_METRES, Post, PostKind, RunError, posts, sample_points};

use super::{Design, Registry, footprint};
use crate::assembly::{self, Layout, Library, Palette, Part, PartError, Scope, limits};
use crate::trim::Sheet;

/// The spans in one stretch, which is one mesh.
const SPANS: usize = 6;
/// Where each level of a stretch gives way, in metres from its middle.
const REACHES: [f32; 2] = [30.0, 90.0];
/// The most parts in a whole fence.
const MOST_SOLIDS: usize = 100_000;
/// The length of a span as it is written.
const LENGTH: Limit = Limit::new(1.0, 20.0);

/// What a fence is made of.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    /// The metres from post to post that suit it.
    pub length: f32,
    /// What stands between two posts, from X = 0 to `length`.
    pub span: Vec<Part>,
    /// What stands between two spans. It may be nothing.
    pub post: Vec<Part>,
    /// What stands at each corner and each end.
    pub pier: Vec<Part>,
    /// Lists of parts that those can use.
    pub assemblies: Library,
}

impl Style {
    /// The shipped ones.
    pub fn all() -> &'static [(String, Arc<Self>)] {
        static ALL: LazyLock<Vec<(String, Arc<Style>)>> = LazyLock::new(|| {
            let all: Vec<(String, Style)> =
                serde_json::from_str(include_str!("../../../props/fences.json")).expect("the shipped fences");
            all.into_iter().map(|(name, style)| (name, style.into())).collect()
        });
        &ALL
    }

    /// The shipped one with that name.
    pub fn named(name: &str) -> Result<Arc<Self>, UnknownName> {
        names::find("style", name, Self::all().iter().map(|(name, style)| (name.as_str(), style))).cloned()
    }

    fn scope(&self) -> Scope<'_> {
        Scope { own: Some(&self.assemblies), ..Registry::get().scope() }
    }

    /// Refuses what is wrong with it for any seed.
    pub fn check(&self) -> Result<(), PartError> {
        LENGTH
            .check_single("it", self.length)
            .map_err(|error| PartError { path: "length".into(), problem: error.to_string() })?;
        [("span", &self.span), ("post", &self.post), ("pier", &self.pier)].into_iter().try_for_each(|(name, parts)| {
            let named = |error: PartError| PartError { path: error.path.replacen("parts", name, 1), ..error };
            assembly::check(parts, self.scope()).map_err(named)
        })
    }
}

/// A whole fence, but for its posts.
#[derive(Clone, Debug, PartialEq)]
pub struct Fence {
    /// It has passed its check.
    pub style: Arc<Style>,
    /// Which of all such fences it is.
    pub seed: i64,
    /// Its colours.
    pub palette: Palette,
    /// What it is painted with.
    pub sheet: Arc<Sheet>,
}

/// A few spans of a fence, as a piece.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    fence: Fence,
    /// Where its first post is.
    pub origin: DVec3,
    /// The number of that post in the run.
    first: usize,
    /// With the post after its last span, which is the next stretch's unless it is an end.
    posts: Vec<Post>,
}

impl Fence {
    /// Its stretches, from the first of `posts`, unless its seed makes something wrong of its style.
    pub fn stretches(&self, posts: &[Post]) -> Result<Vec<Stretch>, PartError> {
        let mut solids = 0;
        let stretch = |first: usize| {
            let posts = posts[first..posts.len().min(first + SPANS + 1)].to_vec();
            let stretch = Stretch { fence: self.clone(), origin: posts[0].at, first, posts };
            solids += stretch.check()?;
            let problem = || format!("the whole fence has over {MOST_SOLIDS} parts. Shorten it, or give it fewer");
            if solids > MOST_SOLIDS { Err(PartError { path: "span".into(), problem: problem() }) } else { Ok(stretch) }
        };
        (0..posts.len().saturating_sub(1)).step_by(SPANS).map(stretch).collect()
    }
}

impl Stretch {
    /// Where each span is. It takes the span's own ends to the feet of its posts.
    pub fn spans(&self) -> impl Iterator<Item = Affine3A> {
        self.posts.windows(2).map(|pair| {
            let run = (pair[1].at - pair[0].at).as_vec3();
            let axes =
                Mat3::from_cols(run / self.fence.style.length, Vec3::Y, run.cross(Vec3::Y).normalize_or(Vec3::Z));
            Affine3A::from_mat3_translation(axes, (pair[0].at - self.origin).as_vec3())
        })
    }

    fn layout(&self) -> Layout<'_> {
        let (style, mut layout) = (&self.fence.style, Layout::default());
        let hash = |number: usize, what| Hash::new(self.fence.seed as u64).at((self.first + number) as i32, what);
        self.spans()
            .enumerate()
            .for_each(|(number, place)| layout.add(&style.span, style.scope(), place, hash(number, 0)));
        let own = self
            .posts
            .iter()
            .enumerate()
            .filter(|(number, post)| number + 1 < self.posts.len() || post.kind == PostKind::End);
        for (number, post) in own {
            let way = Vec3::new(post.way.x, 0.0, post.way.y);
            let place = Affine3A::from_mat3_translation(
                Mat3::from_cols(way, Vec3::Y, way.cross(Vec3::Y)),
                (post.at - self.origin).as_vec3(),
            );
            layout.add(
                if post.kind == PostKind::Between { &style.post } else { &style.pier },
                style.scope(),
                place,
                hash(number, 1),
            );
        }
        layout
    }

    /// Gives the number of its solids.
    fn check(&self) -> Result<usize, PartError> {
        let layout = self.layout();
        layout.check().map_err(|error| PartError { path: "span".into(), ..error })?;
        match (0..assembly::LEVELS).find(|&level| !layout.shows(level)) {
            Some(level) => {
                Err(PartError { path: "span".into(), problem: format!("nothing but hardware shows at level {level}") })
            }
            None => Ok(layout.len()),
        }
    }

    /// The height of the line between its posts, beside `at`.
    fn ground(&self, at: Vec3) -> f32 {
        let beside = self.posts.windows(2).map(|pair| {
            let [from, to] = [0, 1].map(|end| (pair[end].at - self.origin).as_vec3());
            let share = (at - from).xz().dot((to - from).xz()) / (to - from).xz().length_squared().max(1e-6);
            from.lerp(to, share.clamp(0.0, 1.0))
        });
        beside
            .min_by(|a, b| (*a - at).xz().length_squared().total_cmp(&(*b - at).xz().length_squared()))
            .map_or(0.0, |own| own.y)
    }
}

impl Recipe for Stretch {
    fn footprint(&self) -> Footprint {
        footprint::footprint(&self.layout(), &Design::default())
    }

    fn build(&self) -> Piece {
        let layout = self.layout();
        let height = Aabb::around(layout.corners().map(|at| at - Vec3::Y * self.ground(at))).max.y.max(0.1);
        let budgets = [limits::BUDGET.max as u32; _];
        let meshes =
            assembly::levels(&layout, &self.fence.palette, budgets, Vec3::new(2.0, height, 2.0), &|at| self.ground(at));
        Piece {
            levels: Level::series(meshes, REACHES),
            shapes: layout.shapes,
            material: Material::Trimmed(self.fence.sheet.texture().clone()),
        }
    }
}
