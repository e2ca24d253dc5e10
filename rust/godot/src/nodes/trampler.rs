//! `StrewnTrampler3D`.

use std::cell::RefCell;

use godot::classes::image::Format;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_ground::limits::{RISE_TIME, TRAMPLE_RADIUS};
use strewn_ground::trampling::{MOST_STAMPS, Stamp, Trampling, WINDOW};
use strewn_macros::properties;

use super::ground_sampler::GroundFinder;
use super::{GroundSampler, season, viewers};
use crate::upload::season::{SharedTexture, Uniform};
use crate::{convert, scheduler};

/// A trampler that is deeper than this under the ground is in a cave or a cellar.
const MOST_DEPTH: f32 = 1.0;

/// What all the tramplers in the tree share. The first of them has the turn in each frame.
#[derive(Default)]
struct Shared {
    nodes: Vec<Gd<StrewnTrampler3D>>,
    /// The index of the node whose turn it is to stamp.
    next: usize,
    finder: GroundFinder,
    trampling: Trampling,
    texture: Option<SharedTexture>,
}

thread_local!(static SHARED: RefCell<Shared> = RefCell::default());

/// Parts and flattens the grass and the small plants round it, and leaves tracks in snow. Add one as a child of anything that moves.
///
/// It shows within 25 m of a camera. All tramplers share one texture, so they cost the video card the same however many there are.
/// Up to 64 press the ground in a frame, and any more take turns.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnTrampler3D {
    /// The radius of the circle that it flattens. Plants a little farther out lean away.
    #[property(default = 0.45, range = TRAMPLE_RADIUS, step = 0.01, suffix = "m")]
    radius: f64,

    /// The greatest height above the ground at which it tramples, so that a jump leaves no trail.
    #[property(default = 1.3, range = Limit::new(0.0, 1000.0), step = 0.01, exp, suffix = "m")]
    reach: f64,

    /// How long what it has flattened takes to rise again.
    #[property(default = 5.0, range = RISE_TIME, step = 0.1, exp, suffix = "s")]
    rise_time: f64,

    /// While this is off, it tramples nothing.
    #[property(default = true)]
    enabled: bool,

    base: Base<Node3D>,
}

#[godot_api]
impl StrewnTrampler3D {}

#[godot_api]
impl INode3D for StrewnTrampler3D {
    fn on_notification(&mut self, what: Notification) {
        if !scheduler::handles(what) || !scheduler::is_drawing() {
            return;
        }
        let this = self.to_gd();
        SHARED.with_borrow_mut(|shared| {
            let first = shared.nodes.first().cloned();
            if what == Notification::ENTER_TREE {
                shared.nodes.push(this);
            } else if let Some(index) = shared.nodes.iter().rposition(|other| *other == this) {
                shared.nodes.swap_remove(index);
            }
            if first.as_ref() != shared.nodes.first() {
                first.iter().for_each(|old| scheduler::remove(old.instance_id()));
                shared.finder = GroundFinder::default();
                match shared.nodes.first() {
                    Some(new) => scheduler::add_node(new, |first, _| Self::run_frame(first.upcast())),
                    None => *shared = Shared::default(),
                }
            }
        });
    }
}

impl StrewnTrampler3D {
    fn edited(&mut self, _property: &str) {}

    /// Where no ground is known, it is taken to be on it.
    fn stamp(&self, ground: Option<&GroundSampler>) -> Option<Stamp> {
        let at = Some(self.base().get_global_position()).filter(|at| self.enabled && at.length() < 1e6)?;
        let height = ground.and_then(|ground| ground.under_if_read(at)).map_or(0.0, |under| at.y - under.y);
        let stamp =
            Stamp { at: convert::ground_point(at), radius: self.radius as f32, rise_time: self.rise_time as f32 };
        (-MOST_DEPTH..=self.reach as f32).contains(&height).then_some(stamp)
    }

    fn run_frame(first: Gd<Node3D>) {
        let mut finder = SHARED.with_borrow_mut(|shared| std::mem::take(&mut shared.finder));
        let ground = finder.find(&first, Some(&NodePath::default()), false).ok().flatten();
        let cameras = viewers::cameras(&first, u32::MAX);
        let cameras: Vec<_> = cameras.iter().map(|camera| convert::ground_point(camera.transform.origin)).collect();
        let seconds = if first.get_tree().is_paused() { 0.0 } else { first.get_process_delta_time() as f32 };
        SHARED.with_borrow_mut(|Shared { nodes, next, finder: kept, trampling, texture }| {
            let turns = (*next..).take(nodes.len().min(MOST_STAMPS)).map(|index| &nodes[index % nodes.len()]);
            let stamps: Vec<_> = turns.filter_map(|node| node.bind().stamp(ground.as_ref())).collect();
            (*next, *kept) = ((*next + MOST_STAMPS) % nodes.len().max(1), finder);
            if trampling.advance(seconds, &stamps, &cameras, season::is_snowy()) {
                let texels = trampling.texels();
                SharedTexture::show(
                    texture,
                    Uniform::Trampling,
                    [WINDOW, texels.len() / 4 / WINDOW],
                    Format::RGBA8,
                    &texels,
                );
            }
        });
    }
}
