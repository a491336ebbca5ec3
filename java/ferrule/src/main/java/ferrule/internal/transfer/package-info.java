/** The host's end of the object API's copies: arrays, buffers, memory segments and files. */
package ferrule.internal.transfer;
