extends RefCounted
## The benchmark route over the island, and the places that its pictures are taken from.

const SPEED: float = 30.0
## Above the ground: over the crowns, and low enough for clutter and collision to matter.
const ALTITUDE: float = 18.0
const LEG_LENGTH: float = 500.0

## Each leg's start in X and Z, and its bearing in degrees. A teleport joins one to the next.
## They are forest, a summit, a village by the sea, and from forest into meat. The first teleport
## changes the ring of most cells, and the others replace nearly all of them.
const LEGS: Array[Vector3] = [
	Vector3(-400.0, 700.0, 20.0),
	Vector3(-900.0, -700.0, 30.0),
	Vector3(-1750.0, 3190.0, -42.0),
	Vector3(1150.0, 2250.0, -40.0),
]

## X, Z, height above the ground and bearing.
const VIEWS: Dictionary[String, Vector4] = {
	"highland": Vector4(-1050.0, -880.0, 34.0, 5.0),
	"village": Vector4(-2470.0, 1850.0, 2.2, -50.0),
	"forest": Vector4(-400.0, 700.0, 2.2, 20.0),
	"grove": Vector4(-2380.0, 1780.0, 2.2, -50.0),
	"coast": Vector4(955.0, 3942.0, 2.2, -22.0),
	"volcano": Vector4(2700.0, -1490.0, 4.0, -5.0),
	"meat": Vector4(1500.0, 1900.0, 30.0, -15.0),
}


## The level direction of a bearing, which is anticlockwise from -Z.
static func direction(bearing: float) -> Vector2:
	return Vector2.UP.rotated(-deg_to_rad(bearing))
