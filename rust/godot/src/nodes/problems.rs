//! Set-up mistakes: warnings on the node in the editor, and errors in a game.

use godot::classes::Engine;
use godot::prelude::*;

/// What has been reported already, so that each mistake is reported once.
#[derive(Default)]
pub struct Problems(Vec<String>);

impl Problems {
    pub fn report(&mut self, node: &Gd<Node3D>, problems: &[String]) {
        if self.0 == problems {
            return;
        }
        if Engine::singleton().is_editor_hint() {
            // Deferred, because the editor calls back into the node. Its worlds show its warnings too.
            let world_of = |own: &Gd<Node>| own.get_parent().filter(|parent| parent.is_class("StrewnWorld3D"));
            for mut own in std::iter::successors(Some(node.clone().upcast()), world_of) {
                own.call_deferred("update_configuration_warnings", &[]);
            }
        } else {
            for problem in problems.iter().filter(|problem| !self.0.contains(problem)) {
                godot_error!("{} \"{}\": {problem}", node.get_class(), node.get_name());
            }
        }
        self.0 = problems.to_vec();
    }

    /// The configuration warnings of `node`, as they were last reported.
    pub fn warnings(&self, node: &Gd<Node3D>) -> PackedStringArray {
        warnings(node, &self.0)
    }
}

/// The configuration warnings of a node with these `problems`.
pub fn warnings(node: &Gd<Node3D>, problems: &[String]) -> PackedStringArray {
    let scale = node.get_scale().abs();
    let uneven = scale.distance_to(Vector3::splat(scale.x)) > scale.x * 1e-3;
    let scale = uneven.then_some("Its scale differs between axes, which collision does not support. Scale it evenly.");
    problems.iter().map(String::as_str).chain(scale).map(GString::from).collect()
}
