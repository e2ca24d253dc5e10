//! What the pointer does in the 3D view while a scatter is selected: asking why, and painting maps. Its bar also writes heights.

mod bar;
mod cursor;
mod stroke;
mod write_heights;

use godot::classes::{Camera3D, Control, InputEvent, InputEventMouse, InputEventMouseButton};
use godot::global::{MouseButton, MouseButtonMask};
use godot::prelude::*;

use crate::convert;
use crate::nodes::StrewnScatter3D;
use bar::{Bar, Tool};
use cursor::Cursor;
use stroke::Stroke;

/// How far from the editor's camera the mouse ray looks for the ground, in metres.
const REACH: f32 = 4000.0;

pub struct Tools {
    bar: Bar,
    cursor: Cursor,
    scatter: Option<InstanceId>,
    stroke: Option<Stroke>,
}

impl Tools {
    /// The cursor goes under `parent`, so that it is in no scene.
    pub fn new(parent: &mut Gd<Node>) -> Self {
        Self { bar: Bar::new(), cursor: Cursor::new(parent), scatter: None, stroke: None }
    }

    /// The row of buttons, and the text under the view.
    pub fn controls(&self) -> [Gd<Control>; 2] {
        self.bar.controls()
    }

    pub fn free(self) {
        self.controls().into_iter().for_each(|mut control| control.queue_free());
        self.cursor.free();
    }

    fn scatter(&self) -> Option<Gd<StrewnScatter3D>> {
        Gd::<StrewnScatter3D>::try_from_instance_id(self.scatter?).ok().filter(|scatter| scatter.is_inside_tree())
    }

    pub fn select(&mut self, scatter: Option<InstanceId>) {
        self.end_stroke();
        self.scatter = scatter;
        self.bar.say("");
        self.update();
    }

    /// Call in each frame.
    pub fn update(&mut self) {
        let scatter = self.scatter();
        self.bar.show_for(scatter.as_ref());
        if let Some(mut scatter) = scatter.clone().filter(|_| self.bar.take_write_request()) {
            write_heights::write(&mut scatter).unwrap_or_else(|error| godot_error!("Write Heights: {error}."));
        }
        if scatter.is_none() || self.bar.tool().is_none() {
            self.end_stroke();
            self.cursor.hide();
        }
        scatter.iter().for_each(|scatter| self.cursor.follow(scatter));
    }

    fn end_stroke(&mut self) {
        self.stroke.take().into_iter().for_each(Stroke::commit);
    }

    /// Returns whether it used the event.
    pub fn input(&mut self, camera: &Gd<Camera3D>, event: Gd<InputEvent>) -> bool {
        let (Some(mut scatter), Some(tool), Ok(event)) =
            (self.scatter(), self.bar.tool(), event.try_cast::<InputEventMouse>())
        else {
            return false;
        };
        let button = event.clone().try_cast::<InputEventMouseButton>().ok();
        let left =
            button.filter(|button| button.get_button_index() == MouseButton::LEFT).map(|button| button.is_pressed());
        if left == Some(false) || left.is_none() && !event.get_button_mask().is_set(MouseButtonMask::LEFT) {
            self.end_stroke();
        }
        // With Alt, the left button steers the view.
        let is_click = left == Some(true) && !event.is_alt_pressed();
        let from = camera.project_ray_origin(event.get_position());
        let ray = [from, from + camera.project_ray_normal(event.get_position()) * REACH];
        match tool {
            Tool::Why if is_click => self.explain(&mut scatter, ray),
            Tool::Why => {}
            Tool::Paint => self.paint(&mut scatter, ray, is_click, event.is_shift_pressed()),
        }
        is_click || self.stroke.is_some()
    }

    fn explain(&mut self, scatter: &mut Gd<StrewnScatter3D>, ray: [Vector3; 2]) {
        let Some(point) = scatter.bind_mut().point_at(ray, true) else {
            self.cursor.hide();
            return self.bar.say("There is no ground there.");
        };
        let verdicts = StrewnScatter3D::explain(scatter.clone(), point);
        self.bar.say(&verdicts.iter_shared().map(|verdict| report(&verdict, point)).collect::<Vec<_>>().join("\n"));
        self.cursor.show(scatter, local(scatter, point), 0.5, None);
    }

    fn paint(&mut self, scatter: &mut Gd<StrewnScatter3D>, ray: [Vector3; 2], is_click: bool, erases: bool) {
        let point = scatter.bind_mut().point_at(ray, false);
        let map = self.bar.map(scatter);
        if is_click {
            self.end_stroke();
            let map = map.clone().ok_or("Add a StrewnMap to this node's maps, and give it a name.".to_owned());
            let stroke = map.and_then(|map| Stroke::begin(scatter, map));
            self.bar.say(stroke.as_ref().err().map_or("", String::as_str));
            self.stroke = stroke.ok();
        }
        let Some(at) = point.map(|point| local(scatter, point)) else {
            self.stroke.iter_mut().for_each(Stroke::lift);
            return self.cursor.hide();
        };
        let dab = self.bar.dab(at, erases);
        if let Some(Err(error)) = self.stroke.as_mut().map(|stroke| stroke.go_to(dab)) {
            self.bar.say(&format!("It cannot be painted: {error}."));
        }
        self.cursor.show(scatter, at, dab.radius, map.map(|map| map.bind().name.to_string()));
    }
}

fn local(scatter: &Gd<StrewnScatter3D>, point: Vector3) -> glam::DVec2 {
    convert::ground_point(scatter.to_local(point))
}

/// One entry of what `explain` gives, as lines.
fn report(verdict: &VarDictionary, point: Vector3) -> String {
    let site = verdict.get_or_nil("position").to::<Vector3>();
    let distance = convert::ground_point(site).distance(convert::ground_point(point));
    let head = format!("{}, {distance:.1} m away: {}", verdict.get_or_nil("layer"), verdict.get_or_nil("reason"));
    let rules = verdict.get_or_nil("rules").to::<Array<VarDictionary>>();
    let line = |rule: VarDictionary| {
        let [weight, roll] = ["weight", "roll"].map(|key| rule.get_or_nil(key).to::<f64>() * 100.0);
        let hindrance = Some(rule.get_or_nil("hindrance").to_string()).filter(|text| !text.is_empty());
        let since = hindrance.map(|text| format!(", since {text}")).unwrap_or_default();
        let luck = match (weight > 0.0, roll < weight) {
            (false, _) => "",
            (true, true) => " It came up.",
            (true, false) => " It did not come up.",
        };
        format!("\n        {} had a chance of {weight:.1}%{since}.{luck}", rule.get_or_nil("name"))
    };
    std::iter::once(head).chain(rules.iter_shared().map(line)).collect()
}
