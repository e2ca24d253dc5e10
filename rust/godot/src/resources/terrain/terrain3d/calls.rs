//! Calls Terrain3D by name. A method, property or signal that is missing is an error.

use godot::prelude::*;

use crate::resources::terrain::TerrainError;

/// The error for a Terrain3D whose interface is not the one that is known.
pub fn unsupported(object: &Gd<Object>, problem: &str) -> TerrainError {
    TerrainError::Invalid(format!("{} {problem}. Strewn reads Terrain3D 1.0 and 1.1", object.get_class()))
}

pub fn call<T: FromGodot>(object: &Gd<Object>, method: &str, arguments: &[Variant]) -> Result<T, TerrainError> {
    if !object.has_method(method) {
        return Err(unsupported(object, &format!("has no method {method}")));
    }
    let answer = object.clone().try_call(method, arguments);
    let answer = answer.map_err(|_| unsupported(object, &format!("has a {method} that takes other arguments")))?;
    answer.try_to_relaxed().map_err(|_| unsupported(object, &format!("gave {answer} from {method}")))
}

/// What a getter with no arguments gives.
pub fn get<T: FromGodot>(object: &Gd<Object>, method: &str) -> Result<T, TerrainError> {
    call(object, method, &[])
}

/// One of the objects that a Terrain3D makes when it enters the tree.
pub fn part(terrain: &Gd<Object>, name: &str) -> Result<Gd<Object>, TerrainError> {
    let part: Option<Gd<Object>> = get(terrain, &format!("get_{name}"))?;
    part.ok_or_else(|| TerrainError::Pending(format!("the Terrain3D has no {name}")))
}

pub fn property<T: FromGodot>(object: &Gd<Object>, name: &str) -> Result<T, TerrainError> {
    object.get(name).try_to().map_err(|_| unsupported(object, &format!("has no property {name}")))
}

pub fn require_signal(object: &Gd<Object>, name: &str) -> Result<(), TerrainError> {
    object.has_signal(name).then_some(()).ok_or_else(|| unsupported(object, &format!("has no signal {name}")))
}
