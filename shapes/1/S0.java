import java.util.*;
import java.util.function.*;

public class S0 extends World implements Shapes.Methods {
    public long call(int method, int n, int x, long y, double z) {
        switch (method) {
            case 0: return m0(n, x, y, z);
            case 1: return m1(n, x, y, z);
            case 2: return m2(n, x, y, z);
            case 3: return m3(n, x, y, z);
            case 4: return m4(n, x, y, z);
            case 5: return m5(n, x, y, z);
            case 6: return m6(n, x, y, z);
            case 7: return m7(n, x, y, z);
            case 8: return m8(n, x, y, z);
            case 9: return m9(n, x, y, z);
            case 10: return m10(n, x, y, z);
            case 11: return m11(n, x, y, z);
            case 12: return m12(n, x, y, z);
            case 13: return m13(n, x, y, z);
            case 14: return m14(n, x, y, z);
            case 15: return m15(n, x, y, z);
            case 16: return m16(n, x, y, z);
            case 17: return m17(n, x, y, z);
            case 18: return m18(n, x, y, z);
            case 19: return m19(n, x, y, z);
            default: throw new AssertionError();
        }
    }

    static long m0(int n, int v0, long v1, double v2) {
        Cell v3 = new Cell(v0);
        int v4 = 7;
        v3.c = (char) v4;
        v3 = new Cell(v4);
        try {
            int v5 = (int) v3.b;
            if ((n > 527 & (v5 & 3) == 0)) v4 = Math.floorMod(8, Integer.MIN_VALUE);
            int[] v6 = {(v4 + (v5 >> (int) v3.s)), v3.i, v5++, n};
            int[] v7 = v6;
            System.arraycopy(v6, 0, v7, 1, 2);
            v6[1]++;
            float[] t8 = floatArray(24);
            float[] t9 = n >= 0 ? t8 : floatArray(24);
            t8[3] = 1;
            System.arraycopy(t8, 2 + 0, t9, below(9) + 0, 16 + 0);
            mix(t9[3] + t8[8]);
            Object[] t10 = {v3, null, (n > 474 && (n & 7) == 3) ? "text" : new Cell(v4), v3};
            Object[] t11 = (n > 563 && (n & 7) == 3) ? new WideCell[4] : new Object[4];
            try {
                System.arraycopy(t10, 0, t11, 0, 3);
            } catch (ArrayStoreException t12) {
                caught(t12);
            }
            mix(t11[1] == t10[0]);
            if (n == 407) inspect(t11);
            mix(v7[0] + 3 * v7[1] + 5 * v7[2] + 7 * v7[3]);
        } catch (RuntimeException t13) {
            caught(t13);
        }
        v0 += Double.compare(0.0, v2);
        mix(v0);
        mix(v1);
        mix(v2);
        mixFields(v3);
        mix(v4);
        return (v1 % Long.MIN_VALUE);
    }

    static long m1(int n, int v14, long v15, double v16) {
        Cell v17 = new Cell(v14);
        int v18 = (~new Cell(v14).i);
        int t19 = n & 7;
        int t20 = 1 - (n / 573 & n >> 1 & n >> 2);
        Cell t21 = t20 == 0 ? null : v17;
        for (int v22 = 0; v22 < t19; v22++) {
            counter++;
            if (v22 == 5) v14 += t21.i;
        }
        try {
            v15 += 1L;
            int v23 = v18;
            if ((n > 359 && (n & 7) == 3)) escaped = new Object[] {v17, v17, v17.next};
        } catch (RuntimeException t24) {
            caught(t24);
        }
        if (n == 556) escaped = new Object[] {v17, v17, v17.next};
        mix(v14);
        mix(v15);
        mix(v16);
        mix(v18);
        return ((v17.l % Long.MIN_VALUE) % 10000000019L);
    }

    static long m2(int n, int v25, long v26, double v27) {
        Cell v28 = new Cell(v25);
        int v29 = (n == 387 ? ((v25 + v28.i) - (int) v28.s) : v25);
        if ((n > 542 & (v29 & 3) == 0)) inspect(v28);
        Cell v30 = new Cell((v28.next == null ? (~v29) : (v25 - v29)));
        Cell v31 = shared;
        synchronized (v30) {
            synchronized (v31) {
                synchronized (new Object()) {
                    v31 = (n > 506 ? shared : v30);
                    Cell v32 = new Cell((counter ^ v29));
                    Cell v33 = new Cell(v32.i++, v32);
                    v32.next = v32;
                    if ((n > 427 & (v29 & 3) == 0)) inspect(v32);
                    if (n == 415) escaped = v33;
                    mix(v32.orNext().orNext() == v32);
                    if ((n > 567 && (n & 7) == 3)) inspect(v31);
                }
                if ((n > 305 && (n & 7) == 3)) escaped = new Object[] {v31, v30, v30.next};
            }
            if ((n > 433 & (v25 & 3) == 0)) inspect(v31);
        }
        try {
            v31.payload = v28;
            v31.c += Math.abs(Math.floorDiv(5, 1));
            Object[] t34 = n > 345 ? new Flip[3] : new Object[3];
            for (int v35 = 0; v35 < 3; v35++) {
                counter++;
                t34[v35] = thing(0 + 6 * (n / 565 & n >> 1 & n >> 2));
            }
            mix(t34[1] instanceof Add);
        } catch (RuntimeException t36) {
            caught(t36);
        }
        v31.s -= 4;
        mix(v25);
        mix(v26);
        mix(v27);
        mixFields(v28);
        mix(v29);
        mixFields(v30);
        mixFields(v31);
        return v26;
    }

    static long m3(int n, int v37, long v38, double v39) {
        Cell v40 = new Cell(v37);
        int v41 = v37;
        mix(t42(n, Math.abs(v41), (v38 >>> 7), v40.d, new Cell(v41), 2));
        try {
            int t47 = n & 7;
            int t48 = 1 - (n / 422 & n >> 1 & n >> 2);
            Cell t49 = t48 == 0 ? null : v40;
            for (int v50 = 0; v50 < t47 * t48; v50++) {
                counter++;
                 v41 += 100 / t48;
            }
            double v51 = Math.abs(v39);
            int t52 = (byte) v40.i;
            Integer t53 = t52;
            Integer t54 = t53;
            v41 = 0;
            mix(t53 == t54);
            if (n == 475) mix(t53 == Integer.valueOf(t52));
            if ((n > 334 && (n & 7) == 3)) shared = v40;
        } catch (RuntimeException t55) {
            caught(t55);
        }
        if (n == 521) escaped = v40;
        Cell v56 = new Cell((v40.next == v40 ? (v41 << v40.value()) : v41));
        mix(v37);
        mix(v38);
        mix(v39);
        mixFields(v40);
        mix(v41);
        return Long.rotateLeft((v38 | (v41 == v41 ? v38 : 1L)), (int) v56.b);
    }
    static int t42(int n, int v43, long v44, double v45, Cell v46, int depth) {
        if (depth == 0) {
            if (n == 447) inspect(v46);
            return ((-1) ^ Integer.MAX_VALUE);
        }
        v43 ^= Math.min(v43, 8);
        return v46.i + t42(n, (65535 << Math.floorMod(n, Integer.MAX_VALUE)), v44, 1.0, v46.orNext(), depth - 1) - v46.i * v43;
    }

    static long m4(int n, int v57, long v58, double v59) {
        Cell v60 = new Cell(v57);
        int v61 = v57;
        v58 ^= ((long) v61 + 0xFFFFFFFFL);
        try {
            v57 = Math.floorMod((2 != (int) v60.b ? 8 : (int) (char) v60.i), 3);
            short[] t62 = shortArray(40);
            Arrays.fill(t62, 3 + 0, 9 + below(32) + (n / 560), (short) Double.compare(0.0, v59));
            mix(Arrays.hashCode(t62));
            int[] t63 = (n > 512 && (n & 7) == 3) ? null : new int[2];
            t63[0] = (int) ((v61 >>> 33) + v61);
            int[] t64 = Arrays.copyOf(t63, 4 - 5 * (n / 314 & n >> 1 & n >> 2));
            t63[0]++;
            if (n > 481) escaped = t64;
            mix(t64[0] + t64.length);
            mix(t63 == t64 || Arrays.equals(t63, t64));
            double v65 = (v59 > v59 ? v59 : v59);
        } catch (RuntimeException t66) {
            caught(t66);
        }
        double v67 = ((v59 - v59) % 1e300);
        counter = (int) v58;
        mix(v57);
        mix(v58);
        mix(v59);
        mixFields(v60);
        mix(v61);
        mix(v67);
        return Long.rotateLeft(v58, v61);
    }

    static long m5(int n, int v68, long v69, double v70) {
        Cell v71 = new Cell(v68);
        int v72 = (n == 509 ? shared : v71).i;
        Cell t73 = (n > 408 ? shared : v71);
        for (int v74 = 0; v74 < 3; v74++) {
            synchronized (t73) {
                float v75 = ((-(Math.abs((float) v74))) * (float) v72);
                if ((n & 1) == 0) break;
                Cell t76 = v71;
                Supplier<Cell> t77 = () -> new Cell(n, t76);
                Function<Integer, Long> t78 = x -> n == 353 ? null : (Long) (x + t77.get().l++);
                Cell v79 = t77.get();
                Cell v80 = (n > 390 ? shared : v71);
                synchronized (v80) {
                    Cell v81 = new Cell(v74);
                    Cell t82 = ((n > 571 && (n & 7) == 3) ? v81 : ((n > 455 || v74 == v80.id) ? new WideCell(v81.value()) : new Cell(v74)));
                    for (int v83 = 0; v83 < 3; v83++) {
                        synchronized (t82) {
                            v79 = new Cell(v72);
                            if ((long) Integer.MAX_VALUE != Math.max(v69, (long) v83)) continue;
                            v75 += (-1f);
                            v69 = (v69 - v74);
                        }
                        if ((n > 402 && (n & 7) == 3)) inspect(t82);
                        t82.add(v83);
                    }
                    if (n == 506) escaped = v80;
                    v81.next = null;
                }
                if (n > 569) mix(Thread.holdsLock(v80));
                v69 += t78.apply(((int) (char) 7 / 7));
                v71.l += (Integer.MAX_VALUE + Integer.rotateRight(v72, (int) v80.c));
            }
            if (n > 397) inspect(t73);
            t73.add(v74);
        }
        v71.payload = (n == 526 ? shared : v71);
        try {
            v70 += ((v70 % (-0.0)) % (-0.0));
            v71.i += (int) v71.b;
            int v84 = Integer.rotateLeft(v72, Integer.signum(v71.id));
        } catch (RuntimeException t85) {
            caught(t85);
        }
        if (n == 362) escaped = new Object[] {v71, v71, v71.next};
        mix(v68);
        mix(v69);
        mix(v70);
        mix(v72);
        return Double.doubleToLongBits(v71.d);
    }

    static long m6(int n, int v86, long v87, double v88) {
        Cell v89 = new Cell(v86);
        int v90 = (v86 = (int) v89.b);
        String t91 = n == 576 ? "wide \u20ac text" : "narrow text";
        for (int v92 = 0; v92 < t91.length() + (n / 406 & n >> 1 & n >> 2); v92++) {
            v90 += t91.charAt(v92) * v92;
        }
        Cell v93 = v89;
        try {
            v89.f = (float) Math.rint(v89.d);
            v90 = Integer.MAX_VALUE;
            v89.l = v87;
            if (n > 391) escaped = new Object[] {v93, v93, v93.next};
        } catch (RuntimeException t94) {
            caught(t94);
        }
        v87 = ((-1L) * (long) (float) v86);
        if (n == 330) inspect(v93);
        mix(v86);
        mix(v87);
        mix(v88);
        mixFields(v89);
        mix(v90);
        mixFields(v93);
        return Long.rotateLeft((-1L), v90++);
    }

    static long m7(int n, int v95, long v96, double v97) {
        Cell v98 = new Cell(n);
        v95 = v98.i;
        Cell v99 = (v98 == new Cell(v95) ? new Cell(v95) : v98);
        v95 += (int) (long) v98.value();
        mix(v95);
        mix(v96);
        mix(v97);
        mixFields(v98);
        mixFields(v99);
        return (long) (double) (int) v98.s;
    }

    static long m8(int n, int v100, long v101, double v102) {
        Cell v103 = new Cell(n, shared);
        int[] t104 = intArray(6);
        int t105 = (n & 1) + -2 * (n / 566);
        t104[t105 + 1] = 1;
        t104[t105 + 2] = 2;
        t104[t105] = 3;
        t104[t105 + 3] = 4;
        Object[] t106 = (n > 385 & (v100 & 3) == 0) ? new Cell[] {v103, null} : new Object[] {v103, n};
        Object[] t107 = Arrays.copyOf(t106, 3);
        t107[1] = "text";
        mix(t106[0] == t107[0] && t106.getClass() == t107.getClass());
        int[] t108 = intArray(8);
        int t109 = v100;
        mix(t108[Math.abs(t109 % 8)]);
        mix(t108[Math.abs(Integer.MIN_VALUE * (n / 450 & n) + 8) % 7]);
        if (n == 335) inspect(v103);
        String t110 = (n > 504 && (n & 7) == 3) ? "wide \u20ac text" : "narrow text";
        for (int v111 = 0; v111 < t110.length() + (n / 532); v111++) {
            v100 += t110.charAt(v111) * v111;
        }
        double[] t112 = doubleArray(33);
        for (int v113 = 0; v113 < t112.length - 4 + (n / 419 & n); v113 += 1) {
            t112[v113] += v113;
            v101 += (long) t112[v113 + 4];
        }
        mix(v100);
        mix(v101);
        mix(v102);
        mixFields(v103);
        return (Long.rotateLeft(total, v100) / ((v101 >> 33) | 1));
    }

    static long m9(int n, int v114, long v115, double v116) {
        Cell v117 = new Cell(n, shared);
        char[] t118 = charArray(below(80));
        char t119 = 0;
        int t120 = 0;
        for (; t120 < t118.length; t120++) {
            t119 = t118[t120];
            if ((t119 & 63) == 5) break;
        }
        mix(t120 * 31L + t119);
        Cell v121 = new Cell((Integer.numberOfTrailingZeros(((n & 3) == 0 ? v114 : v114)) << v114));
        Cell v122 = (Integer.compareUnsigned(Math.min(v114, (int) v121.s), (int) v121.b) >= 0 ? ((v114 & 1) == 0 ? new Cell(v114) : v121) : v117);
        synchronized (v121) {
            synchronized (v122) {
                synchronized (new Object()) {
                    v114 += counter + (n == 409 ? t123.VALUE : 1) + counter;
                    int[] t124 = intArray(below(12));
                    int t125 = Integer.MIN_VALUE;
                    int t126 = t125 + (n / 445) * Integer.MAX_VALUE;
                    for (int v127 = t125; v127 < t125 + t124.length; v127++) {
                        t124[v127 - t126] += 1;
                    }
                    if ((n > 428 & (v114 & 3) == 0)) inspect(v121);
                }
                if (n > 334) shared.next = v122;
            }
            if (n == 411) inspect(v122);
        }
        long v128 = (v115 * v114);
        double v129 = v116;
        mix(v114);
        mix(v115);
        mix(v116);
        mixFields(v121);
        mixFields(v122);
        mix(v128);
        mix(v129);
        return ((v114 & 1) == 0 ? v128 : (v128 >> -1));
    }
    static class t123 { static final int VALUE = counter += 5; }

    static long m10(int n, int v130, long v131, double v132) {
        Cell v133 = new Cell(v130);
        int v134 = Math.min(Float.floatToIntBits((float) v132), v130);
        if ((n > 528 && (n & 7) == 3)) escaped = new Object[] {v133, v133, v133.next};
        v134 ^= Integer.reverseBytes(v134);
        try {
            Object t135 = new int[1];
            synchronized (t135) {
                if ((n > 357 & (v130 & 3) == 0)) escaped = new Object[] {v133, v133, v133.next};
                if (n == 546) t135.notifyAll();
            }
            Cell v136 = new Cell(Integer.rotateRight(1, v134));
            Cell v137 = v136;
            for (int v138 = 0; v138 < 3; v138++) {
                Cell t139 = v136;
                v136 = new Cell(v138, v136);
                v137 = t139;
                t139.l += v138;
                Cell v140 = v137;
                if ((n > 389 && (n & 7) == 3) && v138 == 1) escaped = t139;
            }
            mix(v136 == v137);
            Cell v141 = new Cell(Math.max(v130, v134));
            try {
                synchronized (v141) {
                    v141.i++;
                    synchronized (v137) {
                        v130 += new int[3 - 9 * (n / 314)].length;
                        v132 *= (-(v137.d));
                    }
                }
            } catch (RuntimeException t142) {
                caught(t142);
                inspect(v141);
            }
        } catch (RuntimeException t143) {
            caught(t143);
        }
        if (n == 435) escaped = v133;
        mix(v130);
        mix(v131);
        mix(v132);
        mixFields(v133);
        mix(v134);
        return (long) Math.max(Float.floatToIntBits((float) v132), v134);
    }

    static long m11(int n, int v144, long v145, double v146) {
        Cell v147 = new Cell(v144);
        int v148 = Math.min(v144, v144);
        v147.b = (byte) v147.id;
        Object t149 = v148 + 1 != v148 ? (Object) (int) (char) 8 : (Object) (short) (Integer.MAX_VALUE >> 7);
        Integer t150 = null;
        v145 ^= ((long) new Cell(v148).i & Long.rotateLeft(Math.min(v145, v145), v148));
        mix(((Number) t149).doubleValue());
        if ((n > 372 & (v148 & 3) == 0)) mix(t150 + 1);
        try {
            v147 = (n == 507 ? shared : v147);
            v147.f += (v147.value() >= Integer.numberOfTrailingZeros((-1)) ? (int) v147.c : n);
            v147.s -= (~v148);
        } catch (RuntimeException t151) {
            caught(t151);
        }
        v147 = new Cell(4);
        mix(v144);
        mix(v145);
        mix(v146);
        mixFields(v147);
        mix(v148);
        return ((long) v148 + v148);
    }

    static long m12(int n, int v152, long v153, double v154) {
        Cell v155 = new Cell(v152);
        int v156 = Float.floatToIntBits((-0f));
        v155.next = v155;
        v155.l = Double.doubleToLongBits((double) 0xFFFFFFFFL);
        try {
            byte[] t157 = byteArray(below(140));
            byte t158 = 0;
            int t159 = 0;
            for (; t159 < t157.length; t159++) {
                t158 = t157[t159];
                if ((t158 & 63) == 5) break;
            }
            mix(t159 * 31L + t158);
            Cell v160 = new Cell(v156);
            synchronized (v160) {
                double[] t161 = doubleArray(67);
                double[] t162 = (n & 1) == 0 ? t161 : doubleArray(t161.length);
                double[] t163 = doubleArray(t161.length + 3);
                double t164 = (double) Math.sqrt(v154);
                for (int t165 = 0; t165 < t161.length; t165++) {
                    t161[t165] = -t162[t165] / t163[t165];
                }
                int t166 = 0;
                long t167 = v153;
                for (long v168 = t167; v168 < t167 + 8 + (n / 510) && t166++ < 14; v168 += 1) {
                    v156 += (int) v168;
                    long[] t169 = longArray(below(80));
                    long[] t170 = (n & 1) == 0 ? t169 : longArray(t169.length - (n / 486 & n >> 1 & n >> 2));
                    long t171 = (long) Integer.rotateLeft(((v156 != v160.id ^ (v152 & 4) == 0) ? 1 : 0), v155.id);
                    try {
                        for (int t172 = 0; t172 < t169.length; t172++) {
                            t171 = (long) (31 * t171 + (t169[t172] & 255));
                            t170[t172]++;
                        }
                    } finally {
                        mix(t171);
                    }
                    float[] t173 = floatArray(below(9) + 70 * (n / 355 & n >> 1 & n >> 2));
                    float[] t174 = n > 377 ? t173 : floatArray(t173.length);
                    float[] t175 = floatArray(t173.length + 3);
                    float t176 = (float) ((double) (float) v154 % 1e300);
                    for (int t177 = 0; t177 < t173.length; t177++) {
                        t173[t177] = t174[t177] + t175[t177];
                    }
                }
                if (n == 513) escaped = v160;
                if ((n > 376 & (v152 & 3) == 0)) shared = v160;
            }
            if (n > 438) mix(Thread.holdsLock(v160));
            if (n == 437) v152 = (~Math.abs(v156));
        } catch (RuntimeException t178) {
            caught(t178);
        }
        v155.next = null;
        v156 = (~(~(int) total));
        mix(v152);
        mix(v153);
        mix(v154);
        mixFields(v155);
        mix(v156);
        return Math.max(v155.l, (Long.rotateLeft(v153, v156) & (v153 % (v153 | 1))));
    }

    static long m13(int n, int v179, long v180, double v181) {
        Cell v182 = new Cell(v179);
        int v183 = v179;
        t184 t185 = new t184();
        for (int v186 = 0; v186 < 3; v186++) {
            v183 += t185.get(v186);
            if ((n > 542 && (n & 7) == 3) && v186 == 1) t185 = t187.make();
            v182.i = new Cell(v179).i;
        }
        try {
            int[] v188 = intArray(4);
            int[] v189 = n > 320 ? v188 : intArray(4);
            v188[n & 3] = ((v183 < v189[1] ^ v183 <= 127) ? 127 : v183);
            v189[v179 & 3] = (v179 | ((n & 3) == 0 ? 0 : v182.id));
            v181 = (double) (-(v182.f));
            mix(v188[n & 3]);
            Cell v190 = new Cell((v183 / (v182.id | 1)));
            try {
                synchronized (v190) {
                    v190.i++;
                    synchronized (v190) {
                        v183 += v189[-(n / 460 & n >> 1 & n >> 2)];
                        shared.i += Float.floatToIntBits(1f);
                        v189[1] += v190.copy().i;
                    }
                }
            } catch (RuntimeException t191) {
                caught(t191);
                inspect(v190);
            }
            mix(0xFFFFFFFFL);
        } catch (RuntimeException t192) {
            caught(t192);
        }
        v182.payload = null;
        Cell v193 = new Cell(v183);
        mix(v179);
        mix(v180);
        mix(v181);
        mixFields(v182);
        mix(v183);
        return (long) v193.f;
    }
    static class t184 { int get(int x) { return x + 1; } }
    static class t187 extends t184 {
        int get(int x) { return -x - counter++; }
        static t184 make() { return new t187(); }
    }

    static long m14(int n, int v194, long v195, double v196) {
        Cell v197 = new Cell(n);
        int[][] t198 = {intArray(5), intArray(5 - (n / 486 & n)), n > 439 ? null : intArray(5)};
        for (int v199 = 0; v199 < t198.length; v199++) {
            for (int v200 = 0; v200 < t198[0].length; v200++) {
                t198[v199][v200] += t198[0][v200];
            }
        }
        long v201 = (((n & 3) == 0 ? 1 : 0) <= v197.i ? (((-1L) * v195) >> 24) : ((v194 != v194 ? v195 : 1L) >> Integer.MAX_VALUE));
        mix(v194 + 1 > v194);
        v194 -= (v194 / 3);
        v197.d = (0.0 * ((v196 == v196 ? v196 : v196) / v196));
        v201 = 0L;
        mix(v194);
        mix(v195);
        mix(v196);
        mix(v201);
        return v201;
    }

    static long m15(int n, int v202, long v203, double v204) {
        Cell v205 = new Cell(v202);
        int v206 = v202++;
        v205.f = (-((float) v204));
        try {
            Cell t207 = v205;
            for (int v208 = 0; v208 < (n & 7); v208++) {
                v206 += t207.i + counter + shared.i;
                if ((n > 320 & (v208 & 3) == 0)) t209(shared, v208);
            }
            v206 -= (v205 instanceof WideCell ? (v206 == 0 ? 1 : 0) : v205.id);
            int[] t210 = intArray(2 + below(140));
            int[] t211 = n >= 0 ? t210 : intArray(t210.length);
            for (int t212 = 1; t212 < t210.length - 1; t212 += 2) {
                t210[t212] = (int) (t211[t212 + 1] + 3);
                t211[t212 ] = (int) (t210[t212 + 1] * 2);
            }
        } catch (RuntimeException t213) {
            caught(t213);
        }
        Integer v214 = v206;
        Long v215 = (Math.min(total, v203) + v205.i);
        for (int v216 = 0; v216 < 2; v216++) {
            v214 += Math.floorMod(255, Integer.MIN_VALUE);
            if ((n > 522 && (n & 7) == 3)) v215 = v215 + v214;
            int[] t217 = intArray(below(40));
            for (int v218 = 0; v218 < t217.length - 3 + (n / 508); v218 += 1) {
                t217[v218] += v218;
                v203 += (long) t217[v218 + 3];
            }
            int[] t219 = intArray(below(80));
            int[] t220 = (n & 1) == 0 ? t219 : intArray(t219.length);
            int[] t221 = intArray(t219.length + 3);
            int t222 = ((Math.min(v205.i, v216) >> v205.i) >>> -1);
            for (int t223 = 0; t223 < t219.length; t223++) {
                t219[t223] = (int) (t220[t223] + 2 >>> 1);
            }
        }
        if ((n > 300 && (n & 7) == 3)) escaped = v214;
        mix(v214.equals(v202) ? v214.hashCode() : v215);
        Object[] t224 = n == 395 ? new Cell[] {v205, null} : new Object[] {v205, n};
        Object[] t225 = Arrays.copyOf(t224, 3);
        t225[1] = "text";
        mix(t224[0] == t225[0] && t224.getClass() == t225.getClass());
        mix(v202);
        mix(v203);
        mix(v204);
        mixFields(v205);
        mix(v206);
        mix(v214);
        mix(v215);
        return (Math.min(v203, (long) v206) * Math.min(65535, ((n > 358 & (v206 & 3) == 0) ? v206 : v205.i)));
    }
    static void t209(Cell cell, int amount) {
        cell.i += amount;
    }

    static long m16(int n, int v226, long v227, double v228) {
        Cell v229 = new Cell(n, shared);
        if (n == 486) {
            v229 = v229.copy();
            int[] t230 = {(v226 + (v226 == v226 ? 1 : 0))};
            Consumer<Cell> t231 = cell -> t230[0] += cell.value();
            Optional.of(v229).map(Cell::orNext).ifPresent(t231);
            for (Cell t232 : Arrays.asList(v229, (n == 471 ? shared : v229))) t231.accept(t232);
            mix(t230[0]);
        } else {
            Cell v233 = new Cell(v226);
        }
        if (n == 303) escaped = new Object[] {v229, v229, v229.next};
        mix(v229.i);
        Cell v234 = (Math.ceil(v228) != (v228 == v228 ? v228 : v228) ? v229.copy() : v229);
        mix(v226);
        mix(v227);
        mix(v228);
        mixFields(v229);
        mixFields(v234);
        return (v234.l * Math.abs(8));
    }

    static long m17(int n, int v235, long v236, double v237) {
        Cell v238 = new Cell(v235);
        int v239 = v235;
        v236 ^= (long) (-((-(v238.f))));
        if (n > 431) {
            byte[] t240 = byteArray(below(80));
            byte[] t241 = n > 439 ? t240 : byteArray(t240.length - 0);
            int t242 = (int) 0;
            try {
                for (int t243 = 0; t243 < t240.length; t243++) {
                    t242 ^= t240[t243];
                    
                }
            } finally {
                mix(t242);
            }
            mix(v235);
            mix(v236);
            mix(v237);
            mixFields(v238);
            mix(v239);
        }
        try {
            int v244 = Integer.compare(v238.i, v235);
            Cell t245 = shared;
            Cell t246 = n > 477 ? t245 : new Cell(2);
            mix(t245.b);
            t245.b = 8;
            t246.b += v238.add(v239);
            mix(v239);
            mix(t245.b);
            t245.b = 2;
            int v247 = (~v244);
        } catch (RuntimeException t248) {
            caught(t248);
        }
        v238.l = total;
        v238.i += (~v239);
        mix(v235);
        mix(v236);
        mix(v237);
        mixFields(v238);
        mix(v239);
        return (v238.d < v237 ? v236 : v236);
    }

    static long m18(int n, int v249, long v250, double v251) {
        Cell v252 = new Cell(v249);
        int v253 = (v252.i % ((int) (char) Integer.MAX_VALUE | 1));
        int t254 = 0;
        do {
            Object t255 = v252;
            synchronized ((n > 387 && (n & 7) == 3) ? shared : t255) {
                if ((n > 479 & (v253 & 3) == 0)) escaped = new Object[] {v252, v252, v252.next};
                if (n > 443) t255.notifyAll();
            }
        } while (++t254 < 7);
        mix(t254);
        try {
            v253 -= (!((float) v251 <= (-1f)) ? 1 : 0);
            int v256 = (n > 525 & (v249 & 3) == 0) ? Integer.MIN_VALUE : v253;
            long v257 = n > 578 ? Long.MIN_VALUE : v250;
            mix(v256 / -1);
            mix(v257 / (v257 >> 63 | 1));
            int[][] t258 = {intArray(5), intArray(5 - (n / 419)), n == 491 ? null : intArray(5)};
            for (int v259 = 0; v259 < t258.length; v259++) {
                for (int v260 = 0; v260 < t258[0].length; v260++) {
                    t258[v259][v260] += t258[0][v260];
                }
            }
            int[] t261 = intArray(40);
            Arrays.fill(t261, 7 + 0, 9 + below(32) + 0, (int) (v249 + Math.max(v256, new Cell(v253).i)));
            mix(Arrays.hashCode(t261));
        } catch (RuntimeException t262) {
            caught(t262);
        }
        Cell v263 = new Cell(v249++);
        try {
            synchronized (v263) {
                v263.i++;
                synchronized (v263) {
                    v253 += new int[8 - 9 * (n / 342 & n)].length;
                    int v264 = (Integer.rotateRight(v249, v249) % (Math.max(((int) v263.s << v263.i), v253) | 1));
                }
            }
        } catch (RuntimeException t265) {
            caught(t265);
            inspect(v263);
        }
        mix(v249);
        mix(v250);
        mix(v251);
        mix(v253);
        mixFields(v263);
        return (v250 - Integer.signum((int) v263.c));
    }

    static long m19(int n, int v266, long v267, double v268) {
        Cell v269 = new Cell(v266);
        int v270 = (((v266 >= 0 && v266 < 8) ? ((v266 & 2) == 0 ? 1 : 0) : 65535) & (int) Math.abs(v269.f));
        Object t271 = Thread.holdsLock(v269) ? (Object) (int) total : (Object) Math.max((float) v270, (-(v269.f)));
        Long t272 = null;
        v269.d += ((n & 1) == 0 ? 1 : 0);
        mix(((Number) t271).doubleValue());
        if ((n > 492 && (n & 7) == 3)) mix(t272 + 1);
        try {
            v266 ^= v269.i;
            v267 += ((long) v270 + v270);
            float v273 = Math.abs((float) v268);
            if (n > 492) v270 = Math.min((int) v269.s, Integer.compare(v269.i, v270));
        } catch (RuntimeException t274) {
            caught(t274);
        }
        v270 *= (int) (short) (int) v269.s;
        mix(v266);
        mix(v267);
        mix(v268);
        mixFields(v269);
        mix(v270);
        return (long) v269.d;
    }
}
