//! `StrewnSeason`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::image::Format;
use godot::classes::notify::NodeNotification;
use godot::classes::{INode, Material};
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_macros::properties;
use strewn_scatter::limits::{HEIGHT, UNIT};

use super::shelter;
use crate::properties::Passes;
use crate::scheduler;
use crate::untyped_properties::List;
use crate::upload::season::{self, Overlay, SharedTexture, Uniform};

/// The texels before the shelters', in the texture that `season.gdshaderinc` reads.
const HEADER: usize = 2;

/// The season nodes in the tree, each with its snow. The last to enter is the active one.
fn present() -> MutexGuard<'static, Vec<(InstanceId, f64)>> {
    static PRESENT: Mutex<Vec<(InstanceId, f64)>> = Mutex::new(Vec::new());
    PRESENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the active season has any snow.
pub fn is_snowy() -> bool {
    present().last().is_some_and(|&(_, snow)| snow > 0.0)
}

/// The time of year, the snow and the rain, on all that Strewn draws. Without one it is a dry midsummer.
///
/// Its numbers can be tweened in every frame. They change only the look, so no cell is built, and no piece or collision changes.
/// If there are several, the last to enter the tree applies, in every world.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct StrewnSeason {
    /// 0 and 1 are midwinter, 0.25 is spring, 0.5 is midsummer and 0.75 is autumn. It goes round again past 1.
    #[property(default = 0.5, check = Limit::new(-1e6, 1e6), hint = RANGE("0,1,0.001,or_greater,or_less"))]
    year: f64,

    /// How much snow there is. A little lies only on high ground, and 1 covers everything that faces the sky.
    #[property(range = UNIT, step = 0.001)]
    snow: f64,

    /// The global heights of the ground that snow reaches last, and of the ground that it reaches first.
    #[property(default = Vector2::new(0.0, 400.0), range = HEIGHT, step = 0.1, hide_slider, suffix = "m")]
    snow_heights: Vector2,

    /// How dark and glossy the rain has made things.
    #[property(range = UNIT, step = 0.001)]
    wetness: f64,

    /// Your own materials that follow it. An opaque standard material gets snow and rain as a second pass. A shader must
    /// include `res://addons/strewn/shaders/season.gdshaderinc`.
    #[property(check = Passes(are_materials), hint = TYPE_STRING("24/17:Material"))]
    materials: List,

    /// Those of `materials` that have been added.
    followed: Vec<Gd<Material>>,
    /// What the texture holds.
    texels: Vec<Vector4>,
    overlay: Option<Overlay>,
    texture: Option<SharedTexture>,
    base: Base<Node>,
}

/// An empty slot is allowed, since the inspector adds one before it is filled.
fn are_materials(list: &List) -> Result<(), String> {
    let wrong = list.0.iter_shared().enumerate().find(|(_, own)| own.try_to::<Option<Gd<Material>>>().is_err());
    wrong.map_or(Ok(()), |(index, own)| Err(format!("materials[{index}] cannot be {own}: it must be a Material")))
}

#[godot_api]
impl StrewnSeason {}

#[godot_api]
impl INode for StrewnSeason {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !super::borders::is_in_region(&self.base()) => {
                present().push((self.base().instance_id(), self.snow));
                scheduler::add_node(&self.to_gd(), |mut this, _| this.bind_mut().publish());
                self.publish();
            }
            NodeNotification::EXIT_TREE => {
                scheduler::remove(self.base().instance_id());
                present().retain(|&(other, _)| other != self.base().instance_id());
                let id = self.base().instance_id();
                self.followed.drain(..).for_each(|material| season::remove(&material, id));
                self.publish();
            }
            _ => {}
        }
    }
}

impl StrewnSeason {
    fn edited(&mut self, _property: &str) {
        let id = self.base().instance_id();
        present().iter_mut().filter(|(own, _)| *own == id).for_each(|(_, snow)| *snow = self.snow);
        self.publish();
    }

    fn publish(&mut self) {
        let (id, all) = (self.base().instance_id(), present().clone());
        if all.iter().any(|&(own, _)| own == id) {
            self.follow_materials();
        }
        let is_active = all.last().is_some_and(|&(active, _)| active == id) && scheduler::is_drawing();
        if !is_active || self.texture.as_ref().is_some_and(SharedTexture::is_replaced) {
            (self.overlay, self.texture, self.texels) = Default::default();
        }
        if !is_active {
            return;
        }
        let has_weather = self.snow + self.wetness > 0.0;
        let shelters = if has_weather { shelter::nearest(&self.base()) } else { Vec::new() };
        let [year, snow, wetness] = [self.year.rem_euclid(1.0) - 0.5, self.snow, self.wetness].map(|own| own as f32);
        let Vector2 { x: low, y: high } = self.snow_heights;
        let header = [
            Vector4::new(year, snow, wetness, shelters.len() as f32),
            Vector4::new(low, high.max(low + 0.01), 0.0, 0.0),
        ];
        let texels: Vec<_> = header.into_iter().chain(shelters.into_iter().flatten()).collect();
        if texels != self.texels {
            let mut bytes: Vec<u8> = texels.iter().flat_map(|own| own.to_array()).flat_map(f32::to_le_bytes).collect();
            let width = HEADER + shelter::MOST_SHOWN * 3;
            bytes.resize(width * 16, 0);
            SharedTexture::show(&mut self.texture, Uniform::Season, [width, 1], Format::RGBAF, &bytes);
            self.texels = texels;
        }
        self.overlay = has_weather.then(|| self.overlay.take().unwrap_or_else(Overlay::new));
    }

    /// The list may have been edited in place.
    fn follow_materials(&mut self) {
        let listed: Vec<Gd<Material>> = self.materials.0.iter_shared().filter_map(|own| own.try_to().ok()).collect();
        if listed != self.followed {
            let id = self.base().instance_id();
            self.followed.iter().for_each(|material| season::remove(material, id));
            listed.iter().for_each(|material| season::add_listed(material, Some(id)));
            self.followed = listed;
        }
    }
}
