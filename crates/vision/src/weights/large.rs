//! Room for a tower's weights.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::Error;

/// Like a zeroed `Box<T>`, on huge pages where the system has them: they load and stream faster.
pub struct Large<T> {
    memory: MmapMut,
    content: PhantomData<T>,
}

impl<T: Pod> Large<T> {
    pub fn zeroed() -> Result<Self, Error> {
        let memory = MmapMut::map_anon(size_of::<T>()).map_err(Error::Memory)?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, content: PhantomData })
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory
    }
}

impl<T: Pod> Deref for Large<T> {
    type Target = T;

    fn deref(&self) -> &T {
        bytemuck::from_bytes(&self.memory)
    }
}

impl<T: Pod> DerefMut for Large<T> {
    fn deref_mut(&mut self) -> &mut T {
        bytemuck::from_bytes_mut(&mut self.memory)
    }
}
