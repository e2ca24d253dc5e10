//! One drag of the brush, which is one step of the editor's history.

use glam::DVec2;
use godot::classes::resource_saver::SaverFlags;
use godot::classes::{EditorInterface, FileAccess, ResourceSaver};
use godot::prelude::*;
use strewn_scatter::maps::Dab;

use crate::nodes::StrewnScatter3D;
use crate::resources::{StrewnMap, StrewnPaint};

/// The fraction of the radius between dabs.
const STRIDE: f64 = 0.25;
/// A pointer that jumps farther than this many dabs has crossed a ridge, and leaves no line.
const MOST_DABS: f64 = 64.0;

pub struct Stroke {
    scatter: InstanceId,
    map: Gd<StrewnMap>,
    paint: Gd<StrewnPaint>,
    /// The paint's state before the stroke.
    before: Variant,
    last: Option<DVec2>,
    has_changed: bool,
}

/// Saves `paint` beside the scene, under a name that no file has.
fn give_a_file(paint: &mut Gd<StrewnPaint>, map: &Gd<StrewnMap>) -> Result<(), String> {
    let scene = EditorInterface::singleton().get_edited_scene_root().map(|root| root.get_scene_file_path());
    let scene =
        scene.filter(|scene| !scene.is_empty()).ok_or("Save the scene first: paint is kept in a file beside it.")?;
    let home = map.get_path().to_string().split_once("::").map(|(home, _)| GString::from(home));
    if let Some(other) = home.filter(|home| *home != scene && home.ends_with("scn")) {
        return Err(format!("This map is part of {other}. Open that scene to paint it."));
    }
    let name: String =
        map.bind().name.to_string().chars().take(64).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    let numbers = std::iter::once(String::new()).chain((2..).map(|number| format!("_{number}")));
    let mut paths = numbers.map(|number| format!("{}_{name}{number}.res", scene.get_basename()));
    let path = paths.find(|path| !FileAccess::file_exists(path)).expect("numbers do not run out");
    match ResourceSaver::singleton().save_ex(&*paint).path(&path).flags(SaverFlags::COMPRESS).done() {
        godot::global::Error::OK => paint.take_over_path(&path),
        error => return Err(format!("The paint cannot be saved as {path}: {error:?}.")),
    }
    Ok(())
}

impl Stroke {
    pub fn begin(scatter: &Gd<StrewnScatter3D>, mut map: Gd<StrewnMap>) -> Result<Self, String> {
        let old = map.bind().paint.clone();
        let mut paint = old.clone().unwrap_or_else(StrewnPaint::new_gd);
        if paint.is_built_in() {
            give_a_file(&mut paint, &map)?;
        }
        map.set("paint", &paint.to_variant());
        let before = paint.bind().state().to_variant();
        Ok(Self { scatter: scatter.instance_id(), map, paint, before, last: None, has_changed: old.is_none() })
    }

    /// The pointer has left the ground.
    pub fn lift(&mut self) {
        self.last = None;
    }

    /// Paints evenly from the last dab towards this one, however fast the pointer moves.
    pub fn go_to(&mut self, dab: Dab) -> Result<(), String> {
        let stride = dab.radius * STRIDE;
        loop {
            let at = match self.last.map(|last| (last, last.distance(dab.at))) {
                Some((_, gap)) if gap < stride => return Ok(()),
                Some((last, gap)) if gap < stride * MOST_DABS => last.move_towards(dab.at, stride),
                _ => dab.at,
            };
            self.paint.bind_mut().apply(Dab { at, ..dab })?;
            (self.last, self.has_changed) = (Some(at), true);
        }
    }

    pub fn commit(self) {
        let Self { map, paint, before, .. } = &self;
        let scatter = Gd::<Node>::try_from_instance_id(self.scatter).ok();
        let history = EditorInterface::singleton().get_editor_undo_redo().filter(|_| self.has_changed);
        let (Some(scatter), Some(mut history)) = (scatter, history) else { return };
        history.create_action_ex("Paint Map").custom_context(&scatter).done();
        // The paint has a file of its own, but it is undone with the scene.
        history.force_fixed_history();
        // This marks the map as edited. The map keeps its paint file after an undo.
        history.add_do_property(map, "paint", &paint.to_variant());
        history.add_do_method(paint, "_restore", vslice![paint.bind().state()]);
        history.add_undo_method(paint, "_restore", std::slice::from_ref(before));
        history.commit_action();
    }
}
