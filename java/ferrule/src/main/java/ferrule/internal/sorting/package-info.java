/** Sorts arrays on the device, and selects their greatest elements. */
package ferrule.internal.sorting;
