import java.util.*;
import java.util.function.*;

public class S1 extends World implements Shapes.Methods {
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
        int v4 = n;
        Cell t5 = null;
        for (int v6 = 0; v6 < (n & 3); v6++) {
            Cell t7 = new Cell(v6 + v6);
            if (t5 != null) mix(t5.i++ - t7.i + (t5 == t7 ? 1 : 0));
            int v8 = (int) v3.s;
            if ((n > 424 && (n & 7) == 3)) inspect(new Object[] {t5, t7});
             t5 = t7;
        }
        v3 = v3.orNext();
        try {
            v2 *= Math.max(v3.d, (v3.d % 2.5));
            int t9 = 0;
            long t10 = Long.MAX_VALUE - 9;
            for (long v11 = t10; v11 < t10 + 8 + (n / 346) && t9++ < 14; v11 += 1) {
                v4 += (int) v11;
                for (int v12 = 1; v12 < 0; v12 += 3) {
                    v3 = ((n > 378 && (n & 7) == 3) ? shared : v3);
                    v3.b = (byte) v4;
                    if ((v12 & 2) == 0) continue;
                    v1 = v11 * 31 + v12;
                }
                if (n > 404) inspect(v3);
            }
            counter += 127;
            Cell t13 = shared;
            Cell t14 = (n > 501 & (v4 & 3) == 0) ? t13 : shared.orNext();
            mix(t13.l);
            t13.l = 3;
            t14.l += v3.i;
            v1 = (long) Math.abs(0f);
            mix(t13.l);
            t13.l = 7;
        } catch (RuntimeException t15) {
            caught(t15);
        }
        for (int v16 = 0; v16 <= 9 * (n / 400 & n); v16 += 1) {
            mix((v2 == v2 ? v2 : v2));
            v4 = (int) (v3.l >>> 32);
            
            v1 = v1 * 31 + v16;
        }
        v3.f -= (v1 < 0L ? v3.i : ((v0 & 2) == 0 ? 1 : 0));
        mix(v0);
        mix(v1);
        mix(v2);
        mix(v4);
        return (long) v4;
    }

    static long m1(int n, int v17, long v18, double v19) {
        Cell v20 = new Cell(v17);
        int v21 = new Cell(v17, v20).i;
        mix(t22(n, 4, v18, (v19 + 0.0), new Cell(v17), 2));
        try {
            shared.i = (v21 = v21);
            int v28 = v21;
            int t29 = 0;
            long t30 = Long.MAX_VALUE - 9;
            for (long v31 = t30; v31 < t30 + 8 + (n / 340 & n >> 1 & n >> 2) && t29++ < 14; v31 += 1) {
                v17 += (int) v31;
                String t32 = (n > 339 && (n & 7) == 3) ? "wide \u20ac text" : "narrow text";
                for (int v33 = 0; v33 < t32.length() + (n / 429 & n >> 1 & n >> 2); v33++) {
                    v28 += t32.charAt(v33) * v33;
                }
            }
            v19 = (-(v20.d));
        } catch (RuntimeException t34) {
            caught(t34);
        }
        v19 = ((-1.0) % 2.5);
        mix(v17);
        mix(v18);
        mix(v19);
        mixFields(v20);
        mix(v21);
        return (total >> 1);
    }
    static int t22(int n, int v23, long v24, double v25, Cell v26, int depth) {
        if (depth == 0) {
            if (n > 516) escaped = new Object[] {v26, v26, v26.next};
            return (v23 - v23 <= 0 ? ((v23 & 4) == 0 ? 1 : 0) : (int) v26.s);
        }
        Cell v27 = new Cell((int) v26.b);
        return v26.i + t22(n, (int) 2f, (long) 0.1f, Math.max(v26.d, v25), new Cell((int) Long.MAX_VALUE), depth - 1) - v26.i * v23;
    }

    static long m2(int n, int v35, long v36, double v37) {
        Cell v38 = new Cell(n, shared);
        v35 ^= Integer.reverseBytes(v38.i);
        mix(new t39(n, Long.compare(v36, v36), Math.abs(v36), (double) v36, new Cell((int) v38.s)).get());
        v37 += Math.signum((double) 2f);
        if (n == 434) inspect(v38);
        mix(Math.min(((long) v35 * v35), (-1L)));
        v38 = new Cell((n > 427 ? 1 : 0));
        mix(v35);
        mix(v36);
        mix(v37);
        mixFields(v38);
        return ((long) v35 & v38.value());
    }
    static int t44(int n, int v45, long v46, double v47, Cell v48, int depth) {
        if (depth == 0) {
            if ((n > 420 && (n & 7) == 3)) inspect(v48);
            return Math.max((int) v48.c, ((-1) ^ (int) v48.s));
        }
        total = v45;
        return v48.i + t44(n, v45, Math.abs(v48.l), v47, new Cell((int) v48.b), depth - 1) - v48.i * v45;
    }
    static synchronized int t49(int n, int v50, long v51, double v52, Cell v53) {
        Cell v54 = new Cell(v53.i);
        if (Math.multiplyHigh(0xFFFFFFFFL, v51) == (long) v54.d) return ((int) v53.b % -7);
        v54 = ((v52 / v54.d) != 0.1 ? v54 : v54);
        v54.s += v50;
        return v54.orNext().i;
    }
    static final class t39 {
        final int first;
        final Cell cell;
        t39(int n, int v40, long v41, double v42, Cell v43) {
            if (n > 315) mix(get());
            first = (v40 % 10);
            mix(t44(n, 128, ((v40 & 4) == 0 ? v41 : Long.MIN_VALUE), Math.ceil(v43.d), v43.orNext(), n & 3));
            v41 += (long) v40 + t49(n, (int) (byte) (-1), v41, (v42 % 2.5), new Cell((2 >>> v40), v43)) * v43.i;
            cell = v43;
        }
        synchronized int get() { return cell == null ? first - 1 : first + cell.i; }
    }

    static long m3(int n, int v55, long v56, double v57) {
        Cell v58 = new Cell(v55);
        int v59 = v55;
        Object[] t60 = {v58, null, (n > 546 && (n & 7) == 3) ? "text" : new Cell((v58.id % (v59 | 1))), v58};
        Object[] t61 = n == 574 ? new WideCell[4] : new Object[4];
        try {
            System.arraycopy(t60, 0, t61, 0, 3);
        } catch (ArrayStoreException t62) {
            caught(t62);
        }
        mix(t61[1] == t60[0]);
        if ((n > 516 && (n & 7) == 3)) inspect(t61);
        try {
            for (int v63 = (v59 & 7); v63 > -3; v63 -= 1) {
                v57 *= ((-1.0) * v57 + Double.MAX_VALUE);
            }
            if ((n > 500 && (n & 7) == 3)) v55 = v59;
            v59 += Math.max(v58.add(v59), 65535);
        } catch (RuntimeException t64) {
            caught(t64);
        }
        v59 = Math.min((int) v58.b, v58.i);
        mix(v55);
        mix(v56);
        mix(v57);
        mixFields(v58);
        mix(v59);
        return (v56 % Long.MIN_VALUE);
    }

    static long m4(int n, int v65, long v66, double v67) {
        Cell v68 = new Cell(n);
        int[] t69 = {(v65 / 8)};
        Consumer<Cell> t70 = cell -> t69[(n / 367 & n)] += cell.value();
        Optional.of((v65 == v65 ? v68 : v68)).map(Cell::orNext).ifPresent(t70);
        for (Cell t71 : Arrays.asList(v68, new Cell(v65))) t70.accept(t71);
        mix(t69[0]);
        Cell[] v72 = {((v65 >= 0 && v65 < 100) ? v68.copy() : new Cell(v65)), v68};
        v72[0].payload = v72;
        v68 = v72[0];
        Cell v73 = new Cell(v65);
        if ((n > 477 & (v65 & 3) == 0)) escaped = new Object[] {v73, v68, v73.next};
        mix(v72[0] == v72[1]);
        int t74 = 0;
        for (byte t75 = (byte) 32760; t75 != 0 && t74++ < 14; t75 += 3) {
            v65 += t75;
        }
        try {
            int v76 = (int) (short) v65;
            if (n > 323) throw new IllegalArgumentException();
            float v77 = ((float) (long) v76 + v73.f);
        } catch (IllegalArgumentException t78) {
            if ((n > 509 & (v65 & 3) == 0)) inspect(v73);
        }
        int v79 = ((-(255)) * v73.i++);
        mix(Long.rotateLeft(v73.l, Double.compare(v67, v67)));
        mix(v65);
        mix(v66);
        mix(v67);
        mixFields(v68);
        mixFields(v73);
        mix(v79);
        return v66;
    }

    static long m5(int n, int v80, long v81, double v82) {
        Cell v83 = new Cell(n);
        try {
            v82 += v82 * t84(n, v80, total, (v82 - 0.0), (v80 < (int) v83.s ? ((v80 & 4) == 0 ? v83 : v83) : v83));
        } catch (RuntimeException t85) {
            caught(t85);
            counter += (int) (short) v80;
        }
        Cell v96 = new Cell((int) (byte) (int) (((v80 & 1) == 0 ? Long.MAX_VALUE : v81) >>> 32));
        Cell v97 = v96;
        if (v97 != ((n > 426 && (n & 7) == 3) ? shared : v96)) {
            v97 = new WideCell(v97.value());
            v97.l -= (Integer.compareUnsigned(v80, ((n & 3) == 0 ? 5 : 1)) > 0 ? (255 - v96.id) : (-1));
            Cell v98 = v96;
        } else {
            v97 = ((n > 448 && (n & 7) == 3) ? shared : v97);
        }
        v97.i += v80;
        if ((n > 452 && (n & 7) == 3)) escaped = new Object[] {v96, v97, v96.next};
        mix(v96 == v97);
        mix(v96.i - v97.value());
        double v99 = (v82 + (-1.0));
        v83.c = (char) Integer.signum((int) v97.s);
        mix(v80);
        mix(v81);
        mix(v82);
        mixFields(v83);
        mixFields(v97);
        mix(v99);
        return (long) (v97.f - Math.max(v97.f, 1f));
    }
    static double t84(int n, int v86, long v87, double v88, Cell v89) {
        synchronized (v89) {
            return v88 + t90(n, v86 + 1, v87, v88, new Cell(v86, v89)) + v89.i;
        }
    }
    static int t90(int n, int v86, long v87, double v88, Cell v89) {
        for (int v91 = 0; v91 < (n & 3); v91++) {
            int[] t92 = intArray(below(140));
            int[] t93 = (n > 523 && (n & 7) == 3) ? t92 : intArray(t92.length - 0);
            int t94 = (int) 0;
            try {
                for (int t95 = 0; t95 < t92.length; t95++) {
                    t94 &= t92[t95];
                    t93[t95]++;
                }
            } finally {
                mix(t94);
            }
            v87 += (0L * v86) / ((n / 340 & n) - 1L);
            if (v89 == shared) return v91;
        }
        return Long.compare((Math.max(v87, (long) v86) >> 63), (v89.next == null ? Math.max(total, 0x80000000L) : ((n & 1) == 0 ? v87 : v87)));
    }

    static long m6(int n, int v100, long v101, double v102) {
        Cell v103 = new Cell(n);
        v100 *= (int) (float) v100;
        short[] t104 = shortArray(below(140));
        short[] t105 = n >= 0 ? t104 : shortArray(t104.length);
        short[] t106 = shortArray(t104.length + -(n / 476 & n));
        int t107 = Math.min(Math.max((int) v103.s, v103.i), v100);
        for (int t108 = 1; t108 < t104.length; t108++) {
            t104[t108] = (short) (t108 & t106[t108]);
        }
        float[] t109 = floatArray(below(140));
        float[] t110 = n >= 0 ? t109 : floatArray(t109.length);
        float[] t111 = floatArray(t109.length + 0);
        float t112 = (float) (v102 + (-0.0));
        for (int t113 = 0; t113 < t109.length; t113++) {
            t109[t113] = Math.abs(t110[t113]) / t111[t113];
        }
        if (v100 >= 1) {
            v103.l = (Long.MIN_VALUE & Math.min(1, ((n & 3) == 0 ? 2 : v100)));
            mix(v100 - 1 < 1);
        }
        v103.next = null;
        mix(v100);
        mix(v101);
        mix(v102);
        mixFields(v103);
        return 0x80000000L;
    }

    static long m7(int n, int v114, long v115, double v116) {
        Cell v117 = new Cell(v114);
        int v118 = (Math.abs(v114) + v117.i++);
        int t119 = 0;
        int t120 = Integer.MAX_VALUE - 1 + 1 * (n / 473 & n >> 1 & n >> 2);
        for (int v121 = Integer.MAX_VALUE - 20; v121 < t120; v121 += 1) {
            v115 += v121 < 0 ? 1 : 2;
            mix(Integer.compare((v121 < (int) v117.c ? 1 : 0), Math.min(v121, v118)));
            if (++t119 > 24) break;
        }
        mix(t119);
        shared.i = v117.id;
        try {
            Cell v122 = new Cell(v117.orNext().i);
            int t123 = v122.hashCode();
            Cell t124 = v122;
            total = (v122.value() % (v118 | 1));
            v115 += (Math.abs((long) v118) >>> n) % ((n / 451 & n >> 1 & n >> 2) - 1L);
            total = v118;
            v115 ^= Math.min(((long) v118 << 15), Double.doubleToLongBits(v116));
            if ((n > 546 & (v118 & 3) == 0)) mix(t123 == 0 || t123 == System.identityHashCode(t124));
            v122.f = Float.NaN;
            v118 *= (int) (v118 == v118 ? Math.abs((float) v116) : (float) v116);
        } catch (RuntimeException t125) {
            caught(t125);
        }
        Cell t126 = v117;
        for (int v127 = 0; v127 < (n & 7); v127++) {
            v118 += t126.i + counter + shared.i;
            if (v127 == 2) t128(t126, v127);
        }
        mix(v114);
        mix(v115);
        mix(v116);
        mixFields(v117);
        mix(v118);
        return (((long) v118 >>> n) + total);
    }
    static void t128(Cell cell, int amount) {
        shared.i = amount;
    }

    static long m8(int n, int v129, long v130, double v131) {
        Cell v132 = new Cell(n, shared);
        int[] t133 = intArray(20 + below(80));
        int[] t134 = n > 373 ? t133 : intArray(t133.length);
        int t135 = (n / 413);
        for (int t136 = 0; t136 < t133.length - 17; t136++) {
            t133[t136 + 7] += (int) (t134[t136 + t135] - t133[t136]);
        }
        flag += (int) (short) (int) v132.c;
        int t137 = 0;
        int t138 = Integer.MAX_VALUE - 0;
        for (int v139 = Integer.MAX_VALUE - 9; v139 < t138; v139 += 1) {
            v130 += (long) v139 + 1;
            v132.d = (-((v132.d * v131 + v131)));
            if (++t137 > 24) break;
        }
        mix(t137);
        v132.next = v132;
        mix(v129);
        mix(v130);
        mix(v131);
        mixFields(v132);
        return (long) 1;
    }

    static long m9(int n, int v140, long v141, double v142) {
        Cell v143 = new Cell(n);
        int[] t144 = intArray(below(140));
        int[] t145 = (n & 1) == 0 ? t144 : intArray(t144.length);
        int[] t146 = intArray(t144.length + 3);
        int t147 = (-(((int) v143.s / ((int) v143.c | 1))));
        for (int t148 = 0; t148 < t144.length; t148++) {
            t144[t148] = (int) ((t145[t148] >>> 32) | t146[t148]);
        }
        double[] t149 = doubleArray(below(140));
        double t150 = (double) v143.value();
        for (int t151 = n & 7; t151 < t149.length + (n / 346 & n); t151++) {
            t149[t151] = t149[t149.length / 2];
        }
        v140 += ((n > 561 && (n & 7) == 3) ? 1 : 0);
        mix(v140);
        mix(v141);
        mix(v142);
        mixFields(v143);
        return v143.l;
    }

    static long m10(int n, int v152, long v153, double v154) {
        Cell v155 = new Cell(v152);
        int v156 = ((n & 1) == 0 ? 1 : 0);
        Cell v157 = new Cell((Integer.bitCount(Integer.rotateRight(3, counter)) / 2));
        mix(v157.i + t158.get() + t159(n) + t158.get() + v157.i++);
        try {
            Cell v163 = ((n > 387 && (n & 7) == 3) ? shared : v157);
            v157.d = (v154 - 1.0);
        } catch (RuntimeException t164) {
            caught(t164);
        }
        v156 = (n > 373 ? shared : v157).i;
        int[] v165 = new int[2];
        v165[n & 1] = v156;
        int[] t166 = intArray(20 + (n & 7));
        for (int v167 = -1; v167 < t166.length + 2; v167++) {
            if (v167 >= 0 - (n / 538) && v167 < t166.length + (n / 437 & n >> 1 & n >> 2)) t166[v167] ^= v165[1];
        }
        if ((n > 544 & (v156 & 3) == 0)) v156 = ((3 % 2) / ((n > 466 ? shared : v155).i | 1));
        if (n > 535) escaped = v165;
        v165[0]++;
        mix(v165[0] + 31 * v165[1] + v165.length);
        mix(v152);
        mix(v153);
        mix(v154);
        mix(v156);
        mixFields(v157);
        return (v156 + Integer.MIN_VALUE < v156 ? Math.abs(total) : v153);
    }
    interface t160 { int get(); }
    static class t161 implements t160 { public int get() { return 1; } }
    static class t162 implements t160 {
        public int get() { return 1000; }
        static void install() { t158 = new t162(); }
    }
    static t160 t158 = new t161();
    static int t159(int n) {
        if (n == 368) t162.install();
        return 2;
    }

    static long m11(int n, int v168, long v169, double v170) {
        Cell v171 = new Cell(v168);
        int[] v172 = {(int) (char) Integer.rotateLeft(Integer.MIN_VALUE, shared.i), v171.i, Integer.rotateLeft((v168 - shared.i), v168), n};
        int[] v173 = new int[4];
        System.arraycopy(v172, n & 1, v173, 1, 2);
        v172[1]++;
        v168 += shared.i;
        mix(v173[0] + 3 * v173[1] + 5 * v173[2] + 7 * v173[3]);
        int[] t174 = intArray(below(80));
        int[] t175 = (n & 1) == 0 ? t174 : intArray(t174.length);
        int[] t176 = intArray(t174.length + 0);
        int t177 = (v173[v168 & 1] >> 7);
        for (int t178 = n & 7; t178 < t174.length; t178++) {
            t174[t178] = (int) ((t175[t178] * t177) - t176[t178]);
        }
        int t179 = Integer.MAX_VALUE - 5 - (n & 63);
        long t180 = 0;
        for (; t179 <= Integer.MAX_VALUE - 5; t179 += 5) t180 += t179;
        mix(t180 + t179);
        short[] t181 = new short[3];
        t181[0] = (short) Math.abs(((n & 1) == 0 ? 1 : 0));
        short[] t182 = t181.clone();
        t181[0]++;
        if (n == 301) escaped = t182;
        mix(t182[0] + t182.length);
        mix(t181 == t182 || Arrays.equals(t181, t182));
        mix(v168);
        mix(v169);
        mix(v170);
        mixFields(v171);
        return (v171.l | (v168 >= 2 ? 0L : Long.MAX_VALUE));
    }

    static long m12(int n, int v183, long v184, double v185) {
        Cell v186 = new Cell(n);
        if ((n > 351 && (n & 7) == 3)) v183 = (0 >>> (int) (short) v183);
        v186 = new Cell(v183);
        int v187 = 128;
        int v188 = Integer.numberOfLeadingZeros(v187);
        int v189 = n;
        for (int v190 = 0; v190 < 3; v190++) {
            int t191 = v187;
            v187 = v188;
            v188 = v189 + t191;
            v189 -= v190;
        }
        mix(v183);
        mix(v184);
        mix(v185);
        mixFields(v186);
        mix(v187);
        mix(v188);
        mix(v189);
        return 1L;
    }

    static long m13(int n, int v192, long v193, double v194) {
        Cell v195 = new Cell(n, shared);
        int t196 = 0;
        int t197 = Integer.MIN_VALUE + 0;
        for (int v198 = Integer.MIN_VALUE + 9; v198 > t197; v198 -= 3) {
            v193 += v198 - 1;
            if ((n > 435 && (n & 7) == 3)) v192 = Float.floatToIntBits(v195.f);
            if (++t196 > 24) break;
        }
        mix(t196);
        int[] v199 = intArray(4);
        int[] v200 = v195 instanceof WideCell ? v199 : intArray(4);
        v199[1] = (v195.id % 65536);
        v200[v192 & 3] = v192;
        v195.payload = v199;
        mix(v199[n & 3]);
        Pair v201 = new Pair((v192 + 100 <= v192 ? counter : (int) (byte) Integer.compare(v200[v192 & 1], (int) v195.b)), (v195.next == v195 ? v195 : v195));
        v192 ^= ((int) v195.s % 8);
        t202: for (int v203 = 0; v203 < (n & 3); v203++) {
            for (int v204 = v203; v204 <= 4; v204++) {
                if (v192 + Integer.MAX_VALUE >= v204) continue t202;
                v194 = (v194 != v194 ? v194 : v194);
                v195.payload = v200;
            }
            v192 += (((n & 1) == 0 ? 1 : 0) >> v203);
        }
        if (n > 514) escaped = new Object[] {v195, v195, v195.next};
        mix(v201.number() + v201.cell().i);
        mix(v195.f);
        int v205 = v195.i;
        mix(v192);
        mix(v193);
        mix(v194);
        mixFields(v195);
        mix(v205);
        return (v193 >>> 3);
    }

    static long m14(int n, int v206, long v207, double v208) {
        Cell v209 = new Cell(v206);
        Cell v210 = new Cell(Integer.rotateLeft(Integer.rotateLeft((int) v209.b, v206), (1 * Integer.compare(2, 5))));
        Cell v211 = new Cell(4, v210);
        v210.next = v211;
        v209.s -= ((-1) % 10);
        if (n > 453) escaped = v211;
        mix(v210.orNext().orNext() == v210);
        int v212 = (int) (short) v206;
        long v213 = (long) v212;
        int v214 = (Math.signum(v211.d) >= v208 ? 1 : 0);
        v212 ^= counter++;
        mix(v206);
        mix(v207);
        mix(v208);
        mixFields(v209);
        mixFields(v210);
        mixFields(v211);
        mix(v212);
        mix(v213);
        mix(v214);
        return Math.multiplyHigh((Math.max((long) v214, v213) - v213), Math.max(total, (v213 >> 16)));
    }

    static long m15(int n, int v215, long v216, double v217) {
        Cell v218 = new Cell(v215);
        int v219 = (int) (((long) v215 >> v218.i) >>> 32);
        counter = (n > 410 ? shared : v218).i;
        try {
            if (v215 == Integer.MIN_VALUE) {
                v218.next = null;
                mix(v215 - 1 == Integer.MIN_VALUE);
            }
            v218.b -= (v219 / Integer.MIN_VALUE);
        } catch (RuntimeException t220) {
            caught(t220);
        }
        v218.payload = v218;
        int[] v221 = new int[5];
        v221[n & 1] = v219;
        Pair v222 = new Pair((Integer.rotateLeft((int) v218.b, (v218.id / Integer.MAX_VALUE)) / Integer.MAX_VALUE), v218);
        Object t223 = Integer.compareUnsigned(Long.compare(v216, v216), ((v219 & 1) == 0 ? v215++ : v219)) <= 0 ? (Object) Integer.rotateRight(n, Math.abs(4)) : (Object) (float) v215;
        Double t224 = null;
        v216 = Long.rotateLeft(((long) v219 - 5), 0);
        mix(((Number) t223).doubleValue());
        if (n == 555) mix(t224 + 1);
        int v225 = (int) (short) v215;
        if (n > 489) inspect(v218);
        mix(v222.number() + v222.cell().i);
        if ((n > 392 && (n & 7) == 3)) escaped = v221;
        v221[0]++;
        mix(v221[0] + 31 * v221[1 + 4 * (n / 334 & n)] + v221.length);
        mix(v215);
        mix(v216);
        mix(v217);
        mixFields(v218);
        mix(v219);
        mix(v225);
        return (v218.l * Math.floorMod(65535, 10));
    }

    static long m16(int n, int v226, long v227, double v228) {
        Cell v229 = new Cell(v226);
        v229.i -= 2;
        String t230 = (n > 348 & (v226 & 3) == 0) ? "wide \u20ac text" : "narrow text";
        for (int v231 = 0; v231 < t230.length() + (n / 517 & n >> 1 & n >> 2); v231++) {
            v226 += t230.charAt(v231) * v231;
        }
        Cell[] v232 = {((n > 443 && (n & 7) == 3) ? shared : v229), v229};
        v232[0].payload = v232;
        if ((n > 317 && (n & 7) == 3)) v226 = ((v229.i % 1) - v226);
        Object t233 = (n & 3) == 0 ? (Object) v226 : (Object) (short) Integer.signum(v226);
        Long t234 = null;
        v226 = (int) (float) v228;
        mix(((Number) t233).doubleValue());
        if (n == 369) mix(t234 + 1);
        if ((n > 439 & (v226 & 3) == 0)) inspect(v229);
        mix(v232[0] == v232[1]);
        Pair v235 = new Pair((Long.compare(v229.l, Math.max((long) v226, total)) >>> (int) v229.s), v229);
        if ((n > 389 & (v226 & 3) == 0)) shared.next = v229;
        if ((n > 349 & (v226 & 3) == 0)) escaped = v235;
        mix(v235.number() + v235.cell().i);
        v229.f = v229.f;
        mix(v226);
        mix(v227);
        mix(v228);
        mixFields(v229);
        return Long.rotateLeft(Math.max(v227, (long) v226), ((v226 == (int) v229.s ? (int) v229.c : v226) - (v229.id % (Integer.MIN_VALUE | 1))));
    }

    static long m17(int n, int v236, long v237, double v238) {
        Cell v239 = new Cell(v236);
        int v240 = (v236 = ((n & 3) == 0 ? 1 : 0));
        float[] t241 = floatArray(below(9) + 70 * (n / 481 & n >> 1 & n >> 2));
        float[] t242 = (n & 1) == 0 ? t241 : floatArray(t241.length);
        float[] t243 = floatArray(t241.length + 3);
        float t244 = (float) v238;
        for (int t245 = 0; t245 < t241.length; t245++) {
            t241[t245] = t242[t245] * t244 - t243[t245];
        }
        Op t246 = op(n % 3 + 3 * (n / 324 & n >> 1 & n >> 2));
        for (int v247 = 0; v247 < 1; v247++) {
            v240 += v239.i + t246.apply((~((v247 - v247) - v239.i)));
            
            t248: for (int v249 = 0; v249 < 3; v249++) {
                for (int v250 = 0; v250 < v249; v250++) {
                    if (v239 instanceof WideCell) break t248;
                    if ((n > 323 && (n & 7) == 3)) v240 = (int) (v238 * (-1.0));
                }
                flag += v247;
            }
            int v251 = v247;
        }
        try {
            v240 ^= Math.min(v240++, (int) (byte) shared.i);
            Op t252 = (v236 >= 0 && v240 < v240) ? new Fussy() : new AddMore();
            mix(t252.apply(counter++));
            mix(t252.getClass() == Add.class);
            mix(t252 instanceof Add);
            v238 = Math.min(v239.d, 0.1);
            v240 += Long.compare(v237, (v239.l >> 0));
        } catch (RuntimeException t253) {
            caught(t253);
        }
        if ((n > 365 && (n & 7) == 3)) v240 = Math.abs(Math.abs(1));
        mix(v236);
        mix(v237);
        mix(v238);
        mix(v240);
        return Math.abs(v237);
    }

    static long m18(int n, int v254, long v255, double v256) {
        Cell v257 = new Cell(n, shared);
        long[] t258 = new long[40];
        Arrays.fill(t258, 1 + 40 * (n / 477 & n), 9 + below(32) + (n / 342 & n >> 1 & n >> 2), (long) (int) v257.c);
        mix(Arrays.hashCode(t258));
        short[] t259 = new short[3];
        t259[1] = (short) (int) (short) v254;
        t259[0] += (int) (char) v257.i++;
        counter = (-1);
        if (n == 536) escaped = t259;
        mix(t259[0] + t259[1] - t259[2]);
        Object t260 = new int[1];
        synchronized (n == 541 ? null : t260) {
            v257 = (n > 375 ? shared : v257);
            if (n > 572) t260.notifyAll();
        }
        Cell[] v261 = {v257.orNext(), v257};
        v261[0].payload = v261[1];
        double v262 = Math.max(Double.MAX_VALUE, (v256 * v256));
        if (n == 550) inspect(v257);
        mix(v261[0] == v261[1]);
        mix(v254);
        mix(v255);
        mix(v256);
        mixFields(v257);
        mix(v262);
        return v255;
    }

    static long m19(int n, int v263, long v264, double v265) {
        Cell v266 = new Cell(v263);
        int v267 = (int) Float.NaN;
        v266.b = (byte) (v266.i + Integer.reverseBytes((7 * (int) v266.b)));
        if (n == 368) escaped = new Object[] {v266, v266, v266.next};
        try {
            Cell t268 = null;
            for (int v269 = 0; v269 < 3; v269++) {
                Cell t270 = new Cell(v269 + v269);
                if (t268 != null) mix(t268.i++ - t270.i + (t268 == t270 ? 1 : 0));
                v264 += ((v266.l + shared.i) / Long.MIN_VALUE);
                if (n == 523) inspect(new Object[] {t268, t270});
                 t268 = t270;
            }
            short[] t271 = shortArray(64);
            short t272 = (short) 0;
            for (int t273 = n & 7; t273 < t271.length ; t273++) {
                t271[t273] = t272;
            }
            byte[] t274 = byteArray(40);
            Arrays.fill(t274, 3 + -9 * (n / 549 & n), 9 + below(32) + -9 * (n / 449 & n >> 1 & n >> 2), (byte) v267);
            mix(Arrays.hashCode(t274));
        } catch (RuntimeException t275) {
            caught(t275);
        }
        v264 += Double.doubleToLongBits(v265);
        Cell v276 = new Cell((255 >>> 31));
        Cell v277 = new Cell(2, v276);
        v276.next = new Cell(n, v277);
        v267 ^= (int) (char) v263++;
        int v278 = n == 377 ? Integer.MIN_VALUE : v267;
        long v279 = n > 429 ? Long.MIN_VALUE : v264;
        mix(v278 / (v278 >> 31 | 1));
        mix(v279 % (v279 >> 63 | 1));
        if (n > 403) escaped = v277;
        mix(v276.orNext().orNext() == v276);
        mix(v263);
        mix(v264);
        mix(v265);
        mixFields(v266);
        mix(v267);
        mixFields(v276);
        mix(v278);
        mix(v279);
        return (v278 < v267 ? Long.MAX_VALUE : v279);
    }
}
