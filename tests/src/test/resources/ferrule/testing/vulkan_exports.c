// The natives of VulkanExports. They take only numbers, so they need no jni.h, which the kit's runtime lacks.
#include <stdint.h>
#include <vulkan/vulkan.h>

#define NATIVE(name, ...) Java_ferrule_testing_VulkanExports_##name(void *env, void *type, ##__VA_ARGS__)
#define NVIDIA 0x10de

static VkPhysicalDevice gpu;
static VkDevice device;

int NATIVE(createDevice)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    VkResult result = vkCreateInstance(&instance_info, NULL, &instance);
    if (result != VK_SUCCESS) {
        return result;
    }
    VkPhysicalDevice all[32];
    uint32_t count = 32;
    result = vkEnumeratePhysicalDevices(instance, &count, all);
    for (uint32_t i = 0; result >= 0 && i < count && !gpu; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        gpu = properties.vendorID == NVIDIA ? all[i] : NULL;
    }
    if (!gpu) {
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    }
    float priority = 1;
    const char *extensions[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE};
    VkDeviceCreateInfo device_info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
        .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions};
    return vkCreateDevice(gpu, &device_info, NULL, &device);
}

int64_t NATIVE(allocateMemory, int64_t bytes)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(gpu, &properties);
    uint32_t index = 0;
    // Vulkan guarantees that there is such a type.
    while (!(properties.memoryTypes[index].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)) {
        index++;
    }
    VkExportMemoryAllocateInfo export = {
        VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &export, bytes, index};
    VkDeviceMemory memory;
    return vkAllocateMemory(device, &info, NULL, &memory) == VK_SUCCESS ? (int64_t) memory : 0;
}

int NATIVE(exportMemory, int64_t memory)
{
    VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, (VkDeviceMemory) memory,
                                 VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    int descriptor = -1;
    if (memory) {
        ((PFN_vkGetMemoryFdKHR) vkGetDeviceProcAddr(device, "vkGetMemoryFdKHR"))(device, &info, &descriptor);
    }
    return descriptor;
}

int64_t NATIVE(createTimeline)
{
    VkSemaphoreTypeCreateInfo kind = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, VK_SEMAPHORE_TYPE_TIMELINE};
    VkExportSemaphoreCreateInfo export = {
        VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, &kind, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &export};
    VkSemaphore timeline;
    return vkCreateSemaphore(device, &info, NULL, &timeline) == VK_SUCCESS ? (int64_t) timeline : 0;
}

int NATIVE(exportTimeline, int64_t timeline)
{
    VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, (VkSemaphore) timeline,
                                    VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    int descriptor = -1;
    if (timeline) {
        ((PFN_vkGetSemaphoreFdKHR) vkGetDeviceProcAddr(device, "vkGetSemaphoreFdKHR"))(device, &info, &descriptor);
    }
    return descriptor;
}

int64_t NATIVE(timelineValue, int64_t timeline)
{
    uint64_t value = -1;
    vkGetSemaphoreCounterValue(device, (VkSemaphore) timeline, &value);
    return value;
}

void NATIVE(signalTimeline, int64_t timeline, int64_t value)
{
    VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, (VkSemaphore) timeline, value};
    vkSignalSemaphore(device, &info);
}
