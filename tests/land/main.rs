//! Tests of the land: erosion, earthworks, routes and settlements.

mod earthworks;
mod landscapes;
mod routes;
mod settlements;
