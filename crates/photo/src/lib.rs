//! Photo files in, upright pixels and metadata out.
