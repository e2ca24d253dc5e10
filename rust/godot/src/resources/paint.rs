//! `StrewnPaint`.

use std::sync::Arc;

use godot::prelude::*;
use strewn_scatter::limits;
use strewn_scatter::maps::{Dab, Paint};

use crate::convert;
use crate::properties::Allows;

/// What has been painted on a `StrewnMap`. Only the ground that has paint on it is stored.
///
/// The editor's brush keeps it in a file of its own. Places are X and Z in the scatter's own space.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnPaint {
    /// The distance between its values. It can be set only while nothing is painted.
    #[export(range = (0.125, 256.0, 0.001, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    texel_size: f64,

    /// All of it, as bytes.
    #[var(get, set, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,

    #[init(val = Arc::new(Paint::new(1.0)))]
    paint: Arc<Paint>,
    /// Bytes that cannot be read, and why. They are kept, so that saving loses nothing.
    unread: Option<(PackedByteArray, String)>,
    base: Base<Resource>,
}

/// A snapshot of paint, for the editor's undo history. Unchanged patches are shared.
#[derive(GodotClass)]
#[class(no_init, tool, internal, base = RefCounted)]
pub struct StrewnPaintState {
    paint: Arc<Paint>,
}

#[godot_api]
impl StrewnPaint {
    #[func]
    fn set_texel_size(&mut self, texel_size: f64) {
        if let Err(error) = limits::TEXEL_SIZE.allows("texel_size", &texel_size) {
            godot_error!("StrewnPaint: {error}.");
        } else if self.is_empty() {
            self.replace(Arc::new(Paint::new(texel_size)));
        } else if texel_size != self.texel_size {
            godot_error!("StrewnPaint: texel_size cannot be changed once there is paint. Make a new StrewnPaint.");
        }
    }

    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.unread.as_ref().map_or_else(|| self.paint.to_bytes().into(), |(bytes, _)| bytes.clone())
    }

    #[func]
    fn set_data(&mut self, data: PackedByteArray) {
        let read = if data.is_empty() { Ok(Paint::new(self.texel_size)) } else { Paint::from_bytes(data.as_slice()) };
        match read.map_err(|error| format!("its bytes cannot be read, because {error}")) {
            Ok(paint) => self.replace(Arc::new(paint)),
            Err(error) if self.paint.is_empty() => {
                self.unread = Some((data, error));
                self.base_mut().emit_changed();
            }
            Err(error) => godot_error!("StrewnPaint: data is refused: {error}."),
        }
    }

    /// Moves the map towards `value` by the share `strength`, fading over the outer share `softness` of `radius`.
    /// The radius can be up to 512 texels.
    #[func]
    fn paint(
        &mut self,
        position: Vector2,
        radius: f64,
        value: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = 0.5)] softness: f64,
    ) {
        self.dab("paint", position, radius, Some(value), [strength, softness]);
    }

    /// Takes paint off in the same way, so that the map's image or blank value shows again.
    #[func]
    fn erase(
        &mut self,
        position: Vector2,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = 0.5)] softness: f64,
    ) {
        self.dab("erase", position, radius, None, [strength, softness]);
    }

    /// What shows at a place, if the value under the paint is `under`.
    #[func]
    fn get_value(&self, position: Vector2, #[opt(default = 0.0)] under: f64) -> f64 {
        self.paint.over(under as f32, convert::dvec2(position)).into()
    }

    /// Whether nothing is painted.
    #[func]
    pub fn is_empty(&self) -> bool {
        self.paint.is_empty() && self.unread.is_none()
    }

    #[func]
    fn _restore(&mut self, state: Gd<StrewnPaintState>) {
        self.replace(state.bind().paint.clone());
    }
}

impl StrewnPaint {
    fn replace(&mut self, paint: Arc<Paint>) {
        (self.texel_size, self.paint, self.unread) = (paint.texel_size(), paint, None);
        self.base_mut().emit_changed();
    }

    fn dab(&mut self, method: &str, position: Vector2, radius: f64, value: Option<f64>, shares: [f64; 2]) {
        let [strength, softness] = shares.map(|share| share as f32);
        let dab =
            Dab { at: convert::dvec2(position), radius, softness, strength, value: value.map(|value| value as f32) };
        if let Err(error) = self.apply(dab) {
            godot_error!("StrewnPaint.{method}: {error}.");
        }
    }

    pub fn apply(&mut self, dab: Dab) -> Result<(), String> {
        self.read()?;
        Arc::make_mut(&mut self.paint).dab(dab).map_err(|error| error.to_string())?;
        self.base_mut().emit_changed();
        Ok(())
    }

    pub fn read(&self) -> Result<Arc<Paint>, String> {
        self.unread.as_ref().map_or_else(|| Ok(self.paint.clone()), |(_, error)| Err(error.clone()))
    }

    /// What `_restore` takes.
    pub fn state(&self) -> Gd<StrewnPaintState> {
        Gd::from_object(StrewnPaintState { paint: self.paint.clone() })
    }
}
