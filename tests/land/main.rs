//! Tests of the land: erosion, earthworks, routes and settlements.

mod landscapes;
mod routes;
mod settlements;
