/** From a submit to an admission: futures, decorators, deadlines and reject handlers. */
@NullMarked
package dev.sluice.internal.submit;

import org.jspecify.annotations.NullMarked;
