//! `setup`, `config`, `doctor` and the tunnel.
