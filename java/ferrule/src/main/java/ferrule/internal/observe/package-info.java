/** What operators see: events for JDK Flight Recorder, and ranges for NVIDIA's profilers. */
package ferrule.internal.observe;
