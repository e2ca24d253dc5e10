@tool
extends RefCounted
## Makes a rule for a model or a recipe, with settings and a layer that suit its size.

const StrewnModelParts: GDScript = preload("model_parts.gd")

const RECIPES: PackedStringArray = [
	"StrewnModel", "StrewnPlant", "StrewnRock", "StrewnProp", "StrewnStandIn"
]
## By rising size: a piece's largest extent in metres, the spacing of its layer, and its chance.
const SIZES: PackedVector3Array = [
	Vector3(1.0, 1.5, 0.04), Vector3(2.5, 3.0, 0.04), Vector3(INF, 6.0, 0.1)
]
## A piece that is wider than this, and is no tree, is a building.
const BUILDING_WIDTH: float = 6.0
const BUILDING: Vector3 = Vector3(INF, 48.0, 0.15)
## How far a tree's top sways, as a share of its height.
const TREE_FLEX: float = 0.02

var rule: StrewnRule = StrewnRule.new()
## The spacing of the layer that suits it.
var spacing: float


## Whether a resource of that class can be scattered.
static func takes(type: String) -> bool:
	return type in RECIPES or type == "PackedScene" or ClassDB.is_parent_class(type, "Mesh")


## Returns why `source` cannot be scattered, or nothing.
func make(source: Resource) -> String:
	var recipe: Resource = source
	if source.get_class() not in RECIPES:
		recipe = StrewnModel.new()
		recipe.source = source
	var is_model: bool = recipe is StrewnModel
	var piece: StrewnPiece = null if is_model else recipe.call("build")
	var bounds: AABB = (
		piece.bounds
		if piece
		else StrewnModelParts.new(recipe.get("source") if is_model else null).bounds
	)
	if not bounds.has_surface():
		return "%s has no mesh to scatter." % _title(source)
	var width: float = maxf(bounds.size.x, bounds.size.z)
	var is_large: bool = bounds.get_longest_axis_size() > SIZES[1].x
	var is_tree: bool = recipe is StrewnPlant or is_model and bounds.size.y > width * 0.6
	var fit: Vector3 = BUILDING
	for row: Vector3 in SIZES if is_tree or width < BUILDING_WIDTH else PackedVector3Array():
		if bounds.get_longest_axis_size() <= row.x:
			fit = row
			break
	if recipe != source and is_large:
		recipe.collision = StrewnModel.COLLISION_TRUNK if is_tree else StrewnModel.COLLISION_HULL
		recipe.flex = TREE_FLEX if is_tree else 0.0
	spacing = fit.y
	rule.name = _title(source)
	rule.variants = [recipe]
	rule.chance = snappedf(fit.z, 0.001)
	rule.slope_max = 10.0 if fit == BUILDING else 32.0
	rule.height_above_sea = 1.0
	return ""


## The index of the one of `layers` whose spacing is nearest to its own, or -1.
func best_layer(layers: Array) -> int:
	var misfits: Array = layers.map(
		func(layer: Resource) -> float: return absf(log(layer.spacing / spacing)) if layer else INF
	)
	return -1 if misfits.is_empty() or misfits.min() == INF else misfits.find(misfits.min())


func _title(source: Resource) -> String:
	if not source.is_built_in():
		return source.resource_path.get_file().get_basename()
	for property: String in ["species", "piece", "resource_name"]:
		if source.get(property):
			return source.get(property)
	return "model"
