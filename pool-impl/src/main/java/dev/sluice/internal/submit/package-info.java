/** From a submit to an admission: futures, decorators, deadlines and reject handlers. */
package dev.sluice.internal.submit;
