//! Initialisation, and what a device says about itself.

pub mod attributes;

use std::sync::Arc;

use crate::abi::prelude::*;
use crate::context::primary::Primary;
use crate::memory::Usage;
use crate::memory::pool::Pool;
use crate::settings::settings;
use crate::stream::queue::Engine;

const NAME: &str = "Ferrule simulator (no GPU)";

pub struct Device {
    pub engine: Arc<Engine>,
    pub primary: Primary,
    pub default_pool: Handle,
    pub current_pool: Handle,
    pub used_bytes: usize,
    pub graph_memory: Usage,
}

impl Driver {
    /// Checks a `CUdevice`, and gives its index.
    pub fn ordinal(&self, device: i32) -> Result<usize> {
        usize::try_from(device).ok().filter(|&index| index < self.devices.len()).ok_or(status::INVALID_DEVICE)
    }

    pub fn device(&mut self, device: i32) -> Result<&mut Device> {
        let index = self.ordinal(device)?;
        Ok(&mut self.devices[index])
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuInit(flags: u32) -> Code {
    guard(|| {
        ensure(flags == 0, INVALID_VALUE)?;
        let count = settings()?.devices;
        ensure(count > 0, status::NO_DEVICE.because("FERRULE_SIM_DEVICES is 0"))?;
        let mut driver = Driver::lock();
        for index in driver.devices.len()..count {
            let pool = driver.pools.add(Pool::new(index, 0));
            driver.devices.push(Device {
                engine: Arc::default(),
                primary: Primary::new(),
                default_pool: pool,
                current_pool: pool,
                used_bytes: 0,
                graph_memory: Usage::default(),
            });
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDriverGetVersion(out: Ptr<u32>) -> Code {
    guard(|| out.write(settings()?.driver_version))
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetCount(out: Ptr<i32>) -> Code {
    call(|driver| out.write(driver.devices.len() as i32))
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGet(out: Ptr<i32>, ordinal: i32) -> Code {
    call(|driver| out.write(driver.ordinal(ordinal)? as i32))
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetName(out: Ptr<u8>, capacity: i32, device: i32) -> Code {
    call(|driver| {
        driver.ordinal(device)?;
        out.write_text(NAME, capacity.max(0) as usize).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetUuid(out: Ptr<[u8; 16]>, device: i32) -> Code {
    call(|driver| {
        let mut uuid = *b"ferrule-sim\0\0\0\0\0";
        uuid[15] = driver.ordinal(device)? as u8;
        out.write(uuid)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetUuid_v2(out: Ptr<[u8; 16]>, device: i32) -> Code {
    cuDeviceGetUuid(out, device)
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceTotalMem_v2(out: Ptr<usize>, device: i32) -> Code {
    call(|driver| {
        driver.ordinal(device)?;
        out.write(settings()?.memory)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetAttribute(out: Ptr<i32>, attribute: u32, device: i32) -> Code {
    call(|driver| out.write(attributes::value(attribute, driver.ordinal(device)?).ok_or(INVALID_VALUE)?))
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceComputeCapability(major: Ptr<u32>, minor: Ptr<u32>, device: i32) -> Code {
    call(|driver| {
        driver.ordinal(device)?;
        major.write(attributes::ARCHITECTURE / 10)?;
        minor.write(attributes::ARCHITECTURE % 10)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetProperties(out: Ptr<[i32; 14]>, device: i32) -> Code {
    call(|driver| {
        let index = driver.ordinal(device)?;
        // The fields of `CUdevprop` are the first attributes, in order.
        out.write(std::array::from_fn(|field| attributes::value(field as u32 + 1, index).unwrap_or(0)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetExecAffinitySupport(out: Ptr<i32>, kind: u32, device: i32) -> Code {
    call(|driver| {
        driver.ordinal(device)?;
        ensure(kind == 0, INVALID_VALUE)?;
        out.write(0)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetPCIBusId(out: Ptr<u8>, capacity: i32, device: i32) -> Code {
    call(|driver| {
        let id = format!("0000:{:02X}:00.0", attributes::pci_bus(driver.ordinal(device)?));
        ensure(out.write_text(&id, capacity.max(0) as usize)? == id.len(), INVALID_VALUE)
    })
}

/// Reads `[domain:]bus:device[.function]`.
fn parse_pci_id(text: &str) -> Option<[u32; 4]> {
    let (place, function) = text.split_once('.').unwrap_or((text, "0"));
    let fields = place.split(':').chain([function]).map(|field| u32::from_str_radix(field, 16).ok());
    match fields.collect::<Option<Vec<_>>>()?[..] {
        [bus, device, function] => Some([0, bus, device, function]),
        [domain, bus, device, function] => Some([domain, bus, device, function]),
        _ => None,
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuDeviceGetByPCIBusId(out: Ptr<i32>, id: Text) -> Code {
    call(|driver| {
        let id = parse_pci_id(&id.string()?).ok_or(INVALID_VALUE)?;
        let found = (0..driver.devices.len()).find(|&index| id == [0, attributes::pci_bus(index), 0, 0]);
        out.write(found.ok_or(status::INVALID_DEVICE)? as i32)
    })
}

/// No function of CUDA: lets new contexts work on every device. Those that exist keep their fault. Stream-ordered
/// memory belongs to no context and could not be freed after the fault, so it goes too.
#[unsafe(no_mangle)]
extern "C" fn ferruleSimForgetFaults() -> Code {
    call(|driver| {
        driver.devices.iter_mut().for_each(|device| device.engine = Arc::default());
        driver.release_stream_ordered_memory();
        Ok(())
    })
}
