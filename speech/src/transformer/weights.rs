//! Reads a safetensors file one tensor at a time, so that the whole is never in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use super::attention::HEAD;
use crate::LoadError;

/// These models' headers are under 100 kB.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct Weights {
    path: PathBuf,
    index: Metadata,
    data_start: u64,
    prefix: &'static str,
    /// Numbers in each position's vector.
    pub width: usize,
}

impl Weights {
    /// Every name that is asked for gets `prefix`. `measure` names a vector as long as the model
    /// is wide.
    pub fn open(path: &Path, prefix: &'static str, measure: &str) -> Result<Self, LoadError> {
        let read = || -> io::Result<Self> {
            let (mut file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
            let mut header = vec![0; length as usize];
            file.read_exact(&mut header)?;
            let index: Metadata = serde_json::from_slice(&header)?;
            if file.metadata()?.len() != 8 + length + index.data_len() as u64 {
                return Err(io::Error::other("the file is incomplete"));
            }
            let width = match index.info(&format!("{prefix}{measure}")).map(|info| &info.shape[..])
            {
                Some(&[width @ HEAD..=1024]) if width % HEAD == 0 => width,
                _ => return Err(io::Error::other("it is another kind of model")),
            };
            Ok(Self { path: path.to_owned(), index, data_start: 8 + length, prefix, width })
        };
        read().map_err(|error| LoadError::new(path, error))
    }

    pub fn has(&self, name: &str) -> bool {
        self.info(name).is_some()
    }

    /// The layer's bias, or zeros if it has none.
    pub fn bias(&self, layer: &str, outputs: usize) -> Result<Vec<f32>, LoadError> {
        let name = format!("{layer}.bias");
        if self.has(&name) { self.read(&name, outputs) } else { Ok(vec![0.0; outputs]) }
    }

    pub fn read(&self, name: &str, count: usize) -> Result<Vec<f32>, LoadError> {
        let mut values = Vec::with_capacity(count);
        self.each_row(name, 1, count, |row| values.extend_from_slice(row))?;
        Ok(values)
    }

    pub fn each_row(
        &self,
        name: &str,
        rows: usize,
        columns: usize,
        mut visit: impl FnMut(&[f32]),
    ) -> Result<(), LoadError> {
        let mut read = || -> io::Result<()> {
            let info = self.info(name).filter(|info| {
                info.dtype == Dtype::F32 && info.shape.iter().product::<usize>() == rows * columns
            });
            let info = info.ok_or_else(|| io::Error::other(format!("{name} does not fit")))?;
            let mut file = io::BufReader::with_capacity(1 << 17, File::open(&self.path)?);
            file.seek(SeekFrom::Start(self.data_start + info.data_offsets.0 as u64))?;
            let (mut bytes, mut row) = (vec![0; 4 * columns], Vec::with_capacity(columns));
            for _ in 0..rows {
                file.read_exact(&mut bytes)?;
                row.clear();
                row.extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
                visit(&row);
            }
            Ok(())
        };
        read().map_err(|error| LoadError::new(&self.path, error))
    }

    fn info(&self, name: &str) -> Option<&TensorInfo> {
        self.index.info(&format!("{}{name}", self.prefix))
    }
}
