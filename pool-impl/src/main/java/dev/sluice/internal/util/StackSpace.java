package dev.sluice.internal.util;

/**
 * Makes a {@code StackOverflowError} come before an operation, and not in the middle of it, where even a {@code finally}
 * block has no stack to undo anything with.
 *
 * <p>Every public entry point that changes state calls {@link #check} first, unless one CAS is all that it does. A
 * second check, a few frames deeper, can fail where the first one passed, so its caller must be ready to undo what it
 * has done by then.
 */
public final class StackSpace {
    /** Never set. The branch on it is a point where compiled code could have to return to the interpreter. */
    @SuppressWarnings("FieldCanBeFinal")
    private static boolean never;

    private static final int AMPLE_FRAMES = 400;

    private StackSpace() {}

    /** For a seldom-made call whose first use loads and initializes many library classes, which takes far more stack. */
    public static void checkAmple() {
        descend(AMPLE_FRAMES);
    }

    private static void descend(int frames) {
        if (frames == 0) {
            check();
        } else {
            descend(frames - 1);
        }
    }

    /**
     * Throws unless the stack has 16 KB free, which is the size of this method's local variables. The interpreter makes
     * room for them. Compiled code only proves that there would be room, with one store for each page.
     */
    @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
    public static void check() {
        // spotless:off
        long
            a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, aA, aB, aC, aD, aE, aF, aG, aH, aI, aJ, aK, aL, aM, aN, aO, aP, aQ,
            aR, aS, aT, aU, aV, aW, aX, aY, aZ, aa, ab, ac, ad, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, bA, bB, bC, bD,
            bE, bF, bG, bH, bI, bJ, bK, bL, bM, bN, bO, bP, bQ, bR, bS, bT, bU, bV, bW, bX, bY, bZ, ba, bb, bc, bd, c0,
            c1, c2, c3, c4, c5, c6, c7, c8, c9, cA, cB, cC, cD, cE, cF, cG, cH, cI, cJ, cK, cL, cM, cN, cO, cP, cQ, cR,
            cS, cT, cU, cV, cW, cX, cY, cZ, ca, cb, cc, cd, d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, dA, dB, dC, dD, dE,
            dF, dG, dH, dI, dJ, dK, dL, dM, dN, dO, dP, dQ, dR, dS, dT, dU, dV, dW, dX, dY, dZ, da, db, dc, dd, e0, e1,
            e2, e3, e4, e5, e6, e7, e8, e9, eA, eB, eC, eD, eE, eF, eG, eH, eI, eJ, eK, eL, eM, eN, eO, eP, eQ, eR, eS,
            eT, eU, eV, eW, eX, eY, eZ, ea, eb, ec, ed, f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, fA, fB, fC, fD, fE, fF,
            fG, fH, fI, fJ, fK, fL, fM, fN, fO, fP, fQ, fR, fS, fT, fU, fV, fW, fX, fY, fZ, fa, fb, fc, fd, g0, g1, g2,
            g3, g4, g5, g6, g7, g8, g9, gA, gB, gC, gD, gE, gF, gG, gH, gI, gJ, gK, gL, gM, gN, gO, gP, gQ, gR, gS, gT,
            gU, gV, gW, gX, gY, gZ, ga, gb, gc, gd, h0, h1, h2, h3, h4, h5, h6, h7, h8, h9, hA, hB, hC, hD, hE, hF, hG,
            hH, hI, hJ, hK, hL, hM, hN, hO, hP, hQ, hR, hS, hT, hU, hV, hW, hX, hY, hZ, ha, hb, hc, hd, i0, i1, i2, i3,
            i4, i5, i6, i7, i8, i9, iA, iB, iC, iD, iE, iF, iG, iH, iI, iJ, iK, iL, iM, iN, iO, iP, iQ, iR, iS, iT, iU,
            iV, iW, iX, iY, iZ, ia, ib, ic, id, j0, j1, j2, j3, j4, j5, j6, j7, j8, j9, jA, jB, jC, jD, jE, jF, jG, jH,
            jI, jJ, jK, jL, jM, jN, jO, jP, jQ, jR, jS, jT, jU, jV, jW, jX, jY, jZ, ja, jb, jc, jd, k0, k1, k2, k3, k4,
            k5, k6, k7, k8, k9, kA, kB, kC, kD, kE, kF, kG, kH, kI, kJ, kK, kL, kM, kN, kO, kP, kQ, kR, kS, kT, kU, kV,
            kW, kX, kY, kZ, ka, kb, kc, kd, l0, l1, l2, l3, l4, l5, l6, l7, l8, l9, lA, lB, lC, lD, lE, lF, lG, lH, lI,
            lJ, lK, lL, lM, lN, lO, lP, lQ, lR, lS, lT, lU, lV, lW, lX, lY, lZ, la, lb, lc, ld, m0, m1, m2, m3, m4, m5,
            m6, m7, m8, m9, mA, mB, mC, mD, mE, mF, mG, mH, mI, mJ, mK, mL, mM, mN, mO, mP, mQ, mR, mS, mT, mU, mV, mW,
            mX, mY, mZ, ma, mb, mc, md, n0, n1, n2, n3, n4, n5, n6, n7, n8, n9, nA, nB, nC, nD, nE, nF, nG, nH, nI, nJ,
            nK, nL, nM, nN, nO, nP, nQ, nR, nS, nT, nU, nV, nW, nX, nY, nZ, na, nb, nc, nd, o0, o1, o2, o3, o4, o5, o6,
            o7, o8, o9, oA, oB, oC, oD, oE, oF, oG, oH, oI, oJ, oK, oL, oM, oN, oO, oP, oQ, oR, oS, oT, oU, oV, oW, oX,
            oY, oZ, oa, ob, oc, od, p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, pA, pB, pC, pD, pE, pF, pG, pH, pI, pJ, pK,
            pL, pM, pN, pO, pP, pQ, pR, pS, pT, pU, pV, pW, pX, pY, pZ, pa, pb, pc, pd, q0, q1, q2, q3, q4, q5, q6, q7,
            q8, q9, qA, qB, qC, qD, qE, qF, qG, qH, qI, qJ, qK, qL, qM, qN, qO, qP, qQ, qR, qS, qT, qU, qV, qW, qX, qY,
            qZ, qa, qb, qc, qd, r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, rA, rB, rC, rD, rE, rF, rG, rH, rI, rJ, rK, rL,
            rM, rN, rO, rP, rQ, rR, rS, rT, rU, rV, rW, rX, rY, rZ, ra, rb, rc, rd, s0, s1, s2, s3, s4, s5, s6, s7, s8,
            s9, sA, sB, sC, sD, sE, sF, sG, sH, sI, sJ, sK, sL, sM, sN, sO, sP, sQ, sR, sS, sT, sU, sV, sW, sX, sY, sZ,
            sa, sb, sc, sd, t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, tA, tB, tC, tD, tE, tF, tG, tH, tI, tJ, tK, tL, tM,
            tN, tO, tP, tQ, tR, tS, tT, tU, tV, tW, tX, tY, tZ, ta, tb, tc, td, u0, u1, u2, u3, u4, u5, u6, u7, u8, u9,
            uA, uB, uC, uD, uE, uF, uG, uH, uI, uJ, uK, uL, uM, uN, uO, uP, uQ, uR, uS, uT, uU, uV, uW, uX, uY, uZ, ua,
            ub, uc, ud, v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, vA, vB, vC, vD, vE, vF, vG, vH, vI, vJ, vK, vL, vM, vN,
            vO, vP, vQ, vR, vS, vT, vU, vV, vW, vX, vY, vZ, va, vb, vc, vd, w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, wA,
            wB, wC, wD, wE, wF, wG, wH, wI, wJ, wK, wL, wM, wN, wO, wP, wQ, wR, wS, wT, wU, wV, wW, wX, wY, wZ, wa, wb,
            wc, wd, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, xA, xB, xC, xD, xE, xF, xG, xH, xI, xJ, xK, xL, xM, xN, xO,
            xP, xQ, xR, xS, xT, xU, xV, xW, xX, xY, xZ, xa, xb, xc, xd, y0, y1, y2, y3, y4, y5, y6, y7, y8, y9, yA, yB,
            yC, yD, yE, yF, yG, yH, yI, yJ, yK, yL, yM, yN, yO, yP, yQ, yR, yS, yT, yU, yV, yW, yX, yY, yZ, ya, yb, yc,
            yd, z0, z1, z2, z3, z4, z5, z6, z7, z8, z9, zA, zB, zC, zD, zE, zF, zG, zH, zI, zJ, zK, zL, zM, zN;
        if (never) {
            // This makes the method too long to be inlined, which would move the throw to the start of its caller.
            xK = 0; xL = 0; xM = 0; xN = 0; xO = 0; xP = 0; xQ = 0; xR = 0; xS = 0; xT = 0; xU = 0; xV = 0;
            xW = 0; xX = 0; xY = 0; xZ = 0; xa = 0; xb = 0; xc = 0; xd = 0; y0 = 0; y1 = 0; y2 = 0; y3 = 0;
            y4 = 0; y5 = 0; y6 = 0; y7 = 0; y8 = 0; y9 = 0; yA = 0; yB = 0; yC = 0; yD = 0; yE = 0; yF = 0;
            yG = 0; yH = 0; yI = 0; yJ = 0; yK = 0; yL = 0; yM = 0; yN = 0; yO = 0; yP = 0; yQ = 0; yR = 0;
            yS = 0; yT = 0; yU = 0; yV = 0; yW = 0; yX = 0; yY = 0; yZ = 0; ya = 0; yb = 0; yc = 0; yd = 0;
            z0 = 0; z1 = 0; z2 = 0; z3 = 0; z4 = 0; z5 = 0; z6 = 0; z7 = 0; z8 = 0; z9 = 0; zA = 0; zB = 0;
            zC = 0; zD = 0; zE = 0; zF = 0; zG = 0; zH = 0; zI = 0; zJ = 0; zK = 0; zL = 0; zM = 0; zN = 0;
            throw new AssertionError();
        }
        // spotless:on
    }
}
