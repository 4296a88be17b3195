//! Named f32 tensors, read from one part of a safetensors file.

use safetensors::tensor::Metadata;

use super::model::Location;
use super::{Model, Part, Store};
use crate::Error;

/// Tensors are read piece by piece and never mapped, so a part costs no memory of its own.
pub struct Tensors {
    index: Metadata,
    data: Location,
    /// Where the part begins among the file's tensor data.
    first_offset: u64,
}

impl Tensors {
    pub fn open(store: &Store, model: &Model, header: &Part, data: &Part) -> Result<Self, Error> {
        // The header is its own length in eight bytes, then JSON.
        let index = serde_json::from_slice(&store.read(model, header)?[8..]).map_err(Error::malformed)?;
        Ok(Self { index, data: store.locate(model, data)?, first_offset: data.range.start - header.range.end })
    }

    pub fn shape(&self, name: &str) -> Result<&[usize], Error> {
        Ok(&self.index.info(name).ok_or_else(|| Error::Malformed(format!("{name} is missing")))?.shape)
    }

    pub fn whole(&self, name: &str) -> Result<Vec<f32>, Error> {
        let mut numbers = vec![0.0; self.shape(name)?.iter().product()];
        self.read(name, 0, &mut numbers).map(|()| numbers)
    }

    /// Fills `rows` from the tensor's `first` number on, with `stride` numbers from each row's start to the next's.
    pub fn read_rows<const N: usize>(
        &self,
        name: &str,
        first: usize,
        stride: usize,
        rows: &mut [[f32; N]],
    ) -> Result<(), Error> {
        if stride == N {
            return self.read(name, first, rows.as_flattened_mut());
        }
        let mut span = vec![0.0; (rows.len() - 1) * stride + N];
        self.read(name, first, &mut span)?;
        for (row, numbers) in rows.iter_mut().zip(span.chunks(stride)) {
            row.copy_from_slice(&numbers[..N]);
        }
        Ok(())
    }

    /// Fills `numbers` from the tensor's `first` number on.
    pub fn read(&self, name: &str, first: usize, numbers: &mut [f32]) -> Result<(), Error> {
        let missing = || Error::Malformed(format!("{name} is missing or too short"));
        let (start, end) = self.index.info(name).ok_or_else(missing)?.data_offsets;
        let start = start + size_of::<f32>() * first;
        let offset = (start as u64).checked_sub(self.first_offset).filter(|_| start + size_of_val(numbers) <= end);
        self.data.read(offset.ok_or_else(missing)?, bytemuck::cast_slice_mut(numbers))
    }
}
