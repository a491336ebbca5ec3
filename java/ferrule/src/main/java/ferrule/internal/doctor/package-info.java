/** The jar as a program: {@code doctor} and {@code devices}. */
package ferrule.internal.doctor;
