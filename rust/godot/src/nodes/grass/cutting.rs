//! The methods of `StrewnGrass3D` that mow and burn, and save what they have done.

use godot::global::Error;
use godot::prelude::*;
use strewn_ground::cuts::{Cut, Cuts};
use strewn_ground::limits::CUT_RADIUS;
use strewn_macros::thread_guard;
use strewn_scatter::limits::GROUND_EDGE;

use super::StrewnGrass3D;
use crate::convert;
use crate::nodes::{place_of, viewers};
use crate::properties::Allows;

#[thread_guard]
#[godot_api(secondary)]
impl StrewnGrass3D {
    /// Cuts the grass within `radius` metres of a global `position` to stubble, until `regrow`.
    #[func]
    fn mow(&mut self, position: Vector3, radius: f64) {
        self.cut("mow", position, radius, Some(Cut::Mown));
    }

    /// Takes the grass within `radius` metres of a global `position` away, and blackens the ground, until `regrow`.
    #[func]
    fn burn(&mut self, position: Vector3, radius: f64) {
        self.cut("burn", position, radius, Some(Cut::Burnt));
    }

    /// Undoes `mow` and `burn` within `radius` metres of a global `position`.
    #[func]
    fn regrow(&mut self, position: Vector3, radius: f64) {
        self.cut("regrow", position, radius, None);
    }

    /// "mown", "burnt" or "", for a global `position`.
    #[func]
    fn get_cut_at(&self, position: Vector3) -> GString {
        let cut = self.local_disc(position, 0.0).ok().and_then(|(at, _)| self.cuts.at(at));
        cut.map_or("", |cut| ["mown", "burnt"][cut as usize]).into()
    }

    /// All that has been mown and burnt, for a saved game.
    #[func]
    fn save_changes(&self) -> PackedByteArray {
        self.cuts.to_bytes().into()
    }

    /// Replaces that with what `save_changes` gave. Bytes that are damaged are refused with an error, and nothing changes.
    #[func]
    fn load_changes(&mut self, bytes: PackedByteArray) -> Error {
        match Cuts::from_bytes(bytes.as_slice()) {
            Ok(cuts) => self.cuts = cuts,
            Err(error) => {
                godot_error!("StrewnGrass3D.load_changes: the changes are refused, because {error}.");
                return convert::error_code(&error);
            }
        }
        self.edited("cuts");
        Error::OK
    }

    /// Undoes every `mow` and `burn`.
    #[func]
    fn clear_changes(&mut self) {
        self.cuts = Cuts::default();
        self.edited("cuts");
    }
}

impl StrewnGrass3D {
    fn local_disc(&self, position: Vector3, radius: f64) -> Result<(glam::DVec2, f64), String> {
        let place = Some(place_of(&self.base())).filter(|own| own.basis.determinant().is_normal());
        let place = place.ok_or("the node is scaled to nothing")?;
        let (local, radius) = (place.affine_inverse() * position, radius / f64::from(viewers::scale_of(&place)));
        GROUND_EDGE.allows("position", &local)?;
        CUT_RADIUS.allows("radius", &radius).map(|()| (convert::ground_point(local), radius))
    }

    fn cut(&mut self, method: &str, position: Vector3, radius: f64, cut: Option<Cut>) {
        match self.local_disc(position, radius) {
            Ok((centre, radius)) => self.cuts.set(centre, radius, cut),
            Err(error) => return godot_error!("StrewnGrass3D.{method}: {error}."),
        }
        self.edited("cuts");
    }
}
