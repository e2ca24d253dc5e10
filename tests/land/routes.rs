//! Routes for roads.
