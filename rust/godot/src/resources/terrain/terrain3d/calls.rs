//! Calls Terrain3D by name. A method, property or signal that is missing is an error.

use godot::prelude::*;

use crate::resources::terrain::Trouble;

/// The error for a Terrain3D whose interface is not the one that is known.
pub fn unsupported(object: &Gd<Object>, problem: &str) -> Trouble {
    Trouble::Wrong(format!("{} {problem}. Strewn reads Terrain3D 1.0 and 1.1", object.get_class()))
}

pub fn call<T: FromGodot>(object: &Gd<Object>, method: &str, arguments: &[Variant]) -> Result<T, Trouble> {
    if !object.has_method(method) {
        return Err(unsupported(object, &format!("has no method {method}")));
    }
    let answer = object.clone().try_call(method, arguments);
    let answer = answer.map_err(|_| unsupported(object, &format!("has a {method} that takes other arguments")))?;
    answer.try_to_relaxed().map_err(|_| unsupported(object, &format!("gave {answer} from {method}")))
}

/// What a getter with no arguments gives.
pub fn get<T: FromGodot>(object: &Gd<Object>, method: &str) -> Result<T, Trouble> {
    call(object, method, &[])
}

/// One of the objects that a Terrain3D makes when it enters the tree.
pub fn part(terrain: &Gd<Object>, name: &str) -> Result<Gd<Object>, Trouble> {
    let part: Option<Gd<Object>> = get(terrain, &format!("get_{name}"))?;
    part.ok_or_else(|| Trouble::Late(format!("the Terrain3D has no {name}")))
}

pub fn property<T: FromGodot>(object: &Gd<Object>, name: &str) -> Result<T, Trouble> {
    object.get(name).try_to().map_err(|_| unsupported(object, &format!("has no property {name}")))
}

pub fn require_signal(object: &Gd<Object>, name: &str) -> Result<(), Trouble> {
    object.has_signal(name).then_some(()).ok_or_else(|| unsupported(object, &format!("has no signal {name}")))
}
