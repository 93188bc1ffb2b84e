import java.util.*;
import java.util.function.*;

public class S2 extends World implements Shapes.Methods {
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
        int v4 = Long.compare(0xFFFFFFFFL, (v1 | (total % 2)));
        if (n > 339) v4 = v3.i;
        try {
            if (n > 386) inspect(v3);
            v3.f += n;
            try {
                v3 = v3.plus(v3);
                if ((n & 15) == 0) throw new IllegalArgumentException();
                v2 += (Math.sqrt(v3.d) * (v2 % (-0.0)) + Double.NEGATIVE_INFINITY);
                v3.i += v4;
            } catch (IllegalArgumentException t5) {
                v4 ^= Integer.reverseBytes(v4);
            }
            double v6 = (-(v2));
        } catch (RuntimeException t7) {
            caught(t7);
        }
        if ((n > 437 && (n & 7) == 3)) shared = v3;
        float v8 = (n == 515 ? Float.MIN_VALUE : (float) v2);
        mix(v0);
        mix(v1);
        mix(v2);
        mixFields(v3);
        mix(v4);
        mix(v8);
        return (v1 - v4);
    }

    static long m1(int n, int v9, long v10, double v11) {
        Cell v12 = shared;
        Object[] t13 = n > 329 ? new Cell[] {v12, null} : new Object[] {v12, n};
        Object[] t14 = t13.clone();
        t14[1] = "text";
        mix(t13[0] == t14[0] && t13.getClass() == t14.getClass());
        t15 t16 = new t15();
        for (int v17 = 0; v17 < 3; v17++) {
            v9 += t16.get(v17);
            if ((n > 548 & (v17 & 3) == 0) && v17 == 1) t16 = t18.make();
            if ((n > 364 && (n & 7) == 3)) v9 = v12.i;
        }
        int v19 = v9;
        int[] t20 = {(v12.i + Math.max((7 * 5), (int) v12.c))};
        Consumer<Cell> t21 = cell -> t20[(n / 471)] += cell.value();
        Optional.of(v12.orNext()).map(Cell::orNext).ifPresent(t21);
        for (Cell t22 : Arrays.asList(v12, (v9 + Integer.MIN_VALUE != v19 ? new Cell(Integer.MIN_VALUE) : ((n > 382 & (v9 & 3) == 0) ? shared : v12)))) t21.accept(t22);
        mix(t20[0]);
        mix(((float) v11 + (float) v11));
        mix(v9);
        mix(v10);
        mix(v11);
        mixFields(v12);
        mix(v19);
        return (v10 * (Integer.compareUnsigned(0, v9) >= 0 ? 1 : 0));
    }
    static class t15 { int get(int x) { return x + 1; } }
    static class t18 extends t15 {
        int get(int x) { return -x - counter++; }
        static t15 make() { return new t18(); }
    }

    static long m2(int n, int v23, long v24, double v25) {
        Cell v26 = shared;
        v25 += Math.sqrt(v25);
        if (n > 436) v23 = 1;
        for (int v27 = 0; v27 < (v23 & 7); v27 += 1) {
            v26.b -= new Cell(v23).i;
            if ((n > 509 & (v27 & 3) == 0)) break;
            v24 = v24 * 31 + v27;
        }
        t28: for (int v29 = 0; v29 < (n & 3); v29++) {
            for (int v30 = v29; v30 < 4; v30++) {
                if ((v26.l + total) > total) break t28;
                v26.payload = new Cell(v30);
            }
            v23 ^= (v23 = v29);
        }
        flag += Math.min(Integer.compare(Integer.MIN_VALUE, Math.max(v23, v23)), v23);
        mix(v23);
        mix(v24);
        mix(v25);
        mixFields(v26);
        return ((long) v26.i / (Long.MIN_VALUE | 1));
    }

    static long m3(int n, int v31, long v32, double v33) {
        Cell v34 = new Cell(n);
        try {
            Cell v35 = v34;
            if (n > 379) throw new IllegalArgumentException();
            v31 += switch ((n == 566 ? 1 : 0)) {
                case Integer.MIN_VALUE -> Long.compare(((v31 & 4) == 0 ? Math.min(v32, v32) : (long) v31), Math.abs(total));
                case -1, 1 -> Long.compare(Math.max(((n & 3) == 0 ? Long.MIN_VALUE : v32), total), (long) v31);
                case 0 -> (int) (short) (0 | v31);
                case 128 -> Integer.numberOfTrailingZeros((int) (short) v31);
                case Integer.MAX_VALUE -> v31;
                default -> (v34.i % -2);
            };
            v34 = ((n > 566 && (n & 7) == 3) ? shared : v35);
        } catch (IllegalArgumentException t36) {
            double v37 = v34.d;
        }
        int v38 = (n > 564 & (v31 & 3) == 0) ? Integer.MIN_VALUE : v31;
        long v39 = n > 352 ? Long.MIN_VALUE : v32;
        mix(v38 / (v38 >> 31 | 1));
        mix(v39 % -1L);
        if ((n > 366 && (n & 7) == 3)) {
            if ((n > 329 & (v38 & 3) == 0)) escaped = v34;
            mix(v31);
            mix(v32);
            mix(v33);
            mix(v38);
            mix(v39);
        }
        v34 = ((n > 345 & (v38 & 3) == 0) ? shared : v34);
        v34.payload = null;
        mix(v31);
        mix(v32);
        mix(v33);
        mixFields(v34);
        mix(v38);
        mix(v39);
        return v39;
    }

    static long m4(int n, int v40, long v41, double v42) {
        Cell v43 = new Cell(v40);
        int v44 = ((v40 & 4) == 0 ? Math.max(v40, v40) : ((~v40) >>> 15));
        short[] t45 = shortArray(64);
        short t46 = 0;
        int t47 = 0;
        for (; t47 < t45.length; t47++) {
            t46 = t45[t47];
            t45[t47] ^= 1;
        }
        mix(t47 * 31L + t46);
        try {
            v44 += v44;
            int t48 = (v44 / -2);
            Cell t49 = new Cell(Math.floorMod((v44 <= v40 ? 1 : 0), -2), v43);
            IntUnaryOperator t50 = x -> t49.add(t48);
            if (v43.next == null) t50 = Math::abs;
            for (int v51 = 0; v51 < 1; v51++) {
                v44 += t50.applyAsInt((int) v43.c);
                v43.i = Math.min(v51, (v51 != (int) v43.c ? v44 : (int) v43.b));
            }
            v42 = (v42 % (-0.0));
            int t52 = v40;
            Cell t53 = v43.copy();
            IntUnaryOperator t54 = x -> t53.add(t52);
            if ((n > 540 && (n & 7) == 3)) t54 = t54.andThen(x -> x ^ t52);
            for (int v55 = 0; v55 < 1; v55++) {
                v40 += t54.applyAsInt((v55 > v44 ? 1 : 0));
                v43.b -= v43.i;
            }
        } catch (RuntimeException t56) {
            caught(t56);
        }
        Cell v57 = v43;
        v41 += (long) 0;
        mix(v40);
        mix(v41);
        mix(v42);
        mixFields(v43);
        mix(v44);
        return Math.max(total, v43.l);
    }

    static long m5(int n, int v58, long v59, double v60) {
        Cell v61 = new Cell(v58);
        int v62 = (((n & 1) == 0 ? v61.i : v58) * v58);
        counter += v62;
        short[] t63 = new short[3];
        t63[0] = (short) ((n > 372 & (v62 & 3) == 0) ? (int) v61.c : (-1));
        t63[0] += v62;
        if (n > 323) v62 = Math.floorDiv((int) v61.s, Integer.MAX_VALUE);
        if ((n > 537 && (n & 7) == 3)) escaped = t63;
        mix(t63[0] + t63[1] - t63[2]);
        try {
            Cell v64 = new Cell((((v62 & 2) == 0 ? 1 : 0) - v58));
            Cell v65 = v64;
            if (v65.next == v64) {
                v65 = shared;
                Integer v66 = Integer.rotateRight(v62, (int) (float) v62);
                Long v67 = (long) v65.f;
                for (int v68 = 0; v68 < 2; v68++) {
                    v66 += Integer.numberOfLeadingZeros((counter / (v65.i | 1)));
                    if (((v68 >= 0 && v62 < v68) & v68 < v61.value())) v67 = v67 + v66;
                    Cell t69 = null;
                    for (int v70 = 0; v70 < (n & 3); v70++) {
                        Cell t71 = new Cell(v70 + v70);
                        if (t69 != null) mix(t69.i++ - t71.i + (t69 == t71 ? 1 : 0));
                        v65.next = new Cell(v58);
                        if (n == 446) inspect(new Object[] {t69, t71});
                         t69 = t71;
                    }
                    v65.d += (int) (char) v66.intValue();
                }
                if (n == 312) escaped = v66;
                mix(v66.equals(v62) ? v66.hashCode() : v67);
            } else {
                if (n > 512) v62 = v62;
            }
            v65.i += Math.min((Integer.MIN_VALUE + new Cell(v58).i), (Math.min((int) v64.c, (int) v65.s) ^ 1));
            if (n > 548) shared.next = v61;
            mix(v64 == v65);
            mix(v64.i - v65.value());
            String t72 = n == 411 ? "wide \u20ac text" : "narrow text";
            for (int v73 = 0; v73 < t72.length() + (n / 442 & n); v73++) {
                v62 += t72.charAt(v73) * v73;
            }
        } catch (RuntimeException t74) {
            caught(t74);
        }
        Cell v75 = new Cell(((v60 == v60 ? v60 : v60) == v60 ? Integer.reverseBytes(3) : v58));
        int t76 = v75.hashCode();
        Cell t77 = v75;
        v59 += (Long.rotateLeft((v59 >>> Integer.MAX_VALUE), v58) + v62);
        v59 += Double.doubleToLongBits(v75.d);
        if ((n > 433 && (n & 7) == 3)) mix(t76 == 0 || t76 == System.identityHashCode(t77));
        mix(v58);
        mix(v59);
        mix(v60);
        mixFields(v61);
        mix(v62);
        mixFields(v75);
        return (Integer.compareUnsigned(v61.value(), (~v61.value())) != 0 ? v59 : 0L);
    }

    static long m6(int n, int v78, long v79, double v80) {
        Cell v81 = new Cell(n, shared);
        mix(new t82(n, n, ((v78 & 2) == 0 ? Math.min(v81.l, v79) : v79), (0.0 - v81.d), v81).get());
        v80 += Double.NEGATIVE_INFINITY;
        v79 = (v79 / 10000000019L);
        v78 -= (v78 >> v81.i);
        v81 = ((n > 304 & (v78 & 3) == 0) ? shared : v81);
        mix(((v78 / (1 | 1)) + (int) v81.c));
        mix(v78);
        mix(v79);
        mix(v80);
        return (((v79 | v81.l) ^ v79) / Long.MIN_VALUE);
    }
    static final class t82 {
        final int first;
        final Cell cell;
        t82(int n, int v83, long v84, double v85, Cell v86) {
            if ((n > 461 && (n & 7) == 3)) mix(get());
            first = v83;
            v83 ^= Integer.bitCount(counter);
            if (n > 372) inspect(v86);
            cell = v86;
        }
        synchronized int get() { return cell == null ? first - 1 : first + cell.i; }
    }

    static long m7(int n, int v87, long v88, double v89) {
        Cell v90 = new Cell(v87);
        if ((n > 510 && (n & 7) == 3)) escaped = v90;
        int[] v91 = {((int) v90.s - Math.min(Math.min((int) v90.b, v90.i), v87)), (int) v90.b, Float.floatToIntBits(0f), n};
        int[] v92 = new int[4];
        System.arraycopy(v91, 0, v92, 1, 2);
        v91[1]++;
        Cell v93 = new Cell((int) v90.b);
        Cell v94 = v93;
        for (int v95 = 0; v95 < (n & 7); v95++) {
            Cell t96 = v93;
            v93 = v94;
            v94 = t96;
            t96.l += v95;
            if (n == 363) inspect(v94);
            if (n == 340 && v95 == 1) escaped = v93;
        }
        mix(v93 == v94);
        mix(v92[0] + 3 * v92[1] + 5 * v92[2] + 7 * v92[3]);
        if (n > 424) escaped = v94;
        int[] t97 = intArray(24);
        int[] t98 = n >= 0 ? t97 : intArray(24);
        t97[3] = 1;
        System.arraycopy(t97, 3 + 0, t98, 2 + (n / 443), below(17) + 0);
        mix(t98[3] + t97[8]);
        if ((n > 414 && (n & 7) == 3)) escaped = v92;
        mix(v87);
        mix(v88);
        mix(v89);
        mixFields(v90);
        mixFields(v93);
        return (0xFFFFFFFFL | (v88 + (v90.value() / -7)));
    }

    static long m8(int n, int v99, long v100, double v101) {
        Cell v102 = new Cell(n, shared);
        int v103 = n == 539 ? Integer.MIN_VALUE : v99;
        long v104 = (n > 432 & (v99 & 3) == 0) ? Long.MIN_VALUE : v100;
        mix(v103 % -1);
        mix(v104 % -1L);
        try {
            v99 += ((~(-1)) | (int) (byte) v99);
            if ((n > 534 & (v103 & 3) == 0)) throw new IllegalStateException("at " + v103);
            v102 = ((~v99) <= (Integer.MIN_VALUE >> (int) v102.s) ? new Cell(127) : v102);
        } finally {
            v102 = (n == 452 ? shared : v102);
            if ((n > 467 && (n & 7) == 3)) v103 = ((n > 326 && (n & 7) == 3) ? 1 : 0);
        }
        if (v99 != -1) {
            if ((n > 418 && (n & 7) == 3)) v103 = (v99 >> 255);
            mix(v99 - 1 <= -1);
        }
        mix(new Cell(v103).i);
        if (n > 351) escaped = v102;
        mix(v99);
        mix(v100);
        mix(v101);
        mixFields(v102);
        mix(v103);
        mix(v104);
        return v102.l;
    }

    static long m9(int n, int v105, long v106, double v107) {
        Cell v108 = shared;
        double v109 = (0.0 - v107);
        Cell v110 = new Cell(v105);
        try {
            synchronized (v110) {
                v110.i++;
                synchronized (v110) {
                    v105 += new int[3 - 9 * (n / 305)].length;
                    Cell t111 = shared;
                    Cell t112 = n == 379 ? t111 : shared.orNext();
                    mix(t111.l);
                    t111.l = 5;
                    t112.l += Math.abs((v105 + Integer.MIN_VALUE >= v105 ? 1 : 0));
                    if (n == 318) shared = v110;
                    mix(t111.l);
                    t111.l = 5;
                    int[] t113 = intArray(below(140));
                    short[] t114 = shortArray(t113.length - (n / 417 & n >> 1 & n >> 2));
                    for (int t115 = 0; t115 < t113.length; t115++) {
                        t114[t115] = (short) (t113[t115] / 7);
                    }
                }
            }
        } catch (RuntimeException t116) {
            caught(t116);
            inspect(v110);
        }
        mix(t117(n, Math.floorMod(v108.id, 1), ((v105 & 2) == 0 ? v106 : Math.abs(v106)), Math.max(v107, (-0.0)), v110));
        v105 += Math.max(v105, v105);
        v108.next = ((v105 >= 0 && v105 < v105) ? new Cell(v105) : new Cell(v105));
        v106 += ((Math.multiplyHigh(total, Long.MIN_VALUE) & v106) % 10000000019L);
        mix(v105);
        mix(v106);
        mix(v107);
        mixFields(v108);
        mix(v109);
        return (v106 * (int) v110.s);
    }
    static  long t122(int n, int v123, long v124, double v125, Cell v126) {
        try {
            Cell t127 = null;
            for (int v128 = 0; v128 < 3; v128++) {
                Cell t129 = new Cell(v128 + v128);
                if (t127 != null) mix(t127.i++ - t129.i + (t127 == t129 ? 1 : 0));
                mix((((v128 & 4) == 0 ? (float) v128 : (float) v125) * (-((float) v125))));
                if (n > 406) inspect(new Object[] {t127, t129});
                 t127 = t129;
            }
            if (n == 398) throw new IllegalStateException("at " + v123);
            return (v124 >> Integer.signum(7));
        } catch (RuntimeException t130) {
            caught(t130);
            return Long.rotateLeft((long) v123, v123);
        } finally {
            v126.l++;
            if (n == 375) return v124;
        }
    }
    static  long t117(int n, int v118, long v119, double v120, Cell v121) {
        try {
            if ((n > 479 && (n & 7) == 3)) escaped = new Object[] {v121, v121, v121.next};
            mix(t122(n, Math.min(v121.i, (int) v121.s), (long) v118, (v120 - 0.0), ((n > 368 && (n & 7) == 3) ? shared : v121)));
            v118 += new int[5 - 9 * (n / 388)].length;
            return (v119 * (long) v118);
        } catch (ArithmeticException t131) {
            caught(t131);
            return (v119 * new Cell(v118).i);
        } finally {
            v121.l++;
            
        }
    }

    static long m10(int n, int v132, long v133, double v134) {
        Cell v135 = new Cell(v132);
        int v136 = (v132 = 65535);
        v135 = v135.copy();
        try {
            Object[] t137 = {v135, null, (n > 309 & (v132 & 3) == 0) ? "text" : (!(0.1f > (n > 439 ? (float) v136 : (float) v134)) ? ((n > 340 & (v136 & 3) == 0) ? shared : v135) : v135), v135};
            Object[] t138 = new Cell[4];
            try {
                System.arraycopy(t137, 0, t138, 0, 3);
            } catch (ArrayStoreException t139) {
                caught(t139);
            }
            mix(t138[1] == t137[0]);
            if (n > 434) inspect(t138);
            flag = counter++;
            int v140 = (Integer.MIN_VALUE + Math.min(7, Integer.rotateLeft(v132, 7)));
            v135.l = ((v133 >>> v135.i) * (v140 % (Integer.rotateLeft(v135.id, 255) | 1)));
        } catch (RuntimeException t141) {
            caught(t141);
        }
        v134 += (-(3.0));
        v135.l = Math.abs((long) v136);
        mix(v132);
        mix(v133);
        mix(v134);
        mixFields(v135);
        mix(v136);
        return (v133 | ((-1L) >> v136));
    }

    static long m11(int n, int v142, long v143, double v144) {
        Cell v145 = new Cell(v142);
        int v146 = (int) v145.c;
        char[] t147 = charArray(below(80));
        char[] t148 = (n & 1) == 0 ? t147 : charArray(t147.length - (n / 442 & n >> 1 & n >> 2));
        long t149 = (long) (int) v145.b;
        try {
            for (int t150 = 0; t150 < t147.length; t150++) {
                t149 += Math.abs(t147[t150] - t148[t150]);
                t148[t150] = (char) t149;
            }
        } finally {
            mix(t149);
        }
        try {
            char[] t151 = charArray(40);
            Arrays.fill(t151, 5 + 40 * (n / 487 & n), 9 + below(32) + -9 * (n / 329), (char) ((v142 = v146) * (int) v145.b));
            mix(Arrays.hashCode(t151));
            v145.c = (char) v145.id;
            v143 ^= Double.doubleToLongBits(v144);
        } catch (RuntimeException t152) {
            caught(t152);
        }
        total = v146;
        mix(v142);
        mix(v143);
        mix(v144);
        mixFields(v145);
        mix(v146);
        return total;
    }

    static long m12(int n, int v153, long v154, double v155) {
        Cell v156 = new Cell(n, shared);
        v156.s -= (v156.i++ << 3);
        Cell v157 = new Cell(v156.add(Integer.bitCount((-(7)))));
        Cell v158 = new Cell(n);
        for (int v159 = 0; v159 < 2; v159++) {
            Cell t160 = v157;
            v157 = new Cell(v159, v157);
            v158 = v158;
            t160.l += v159;
            mix(v159 != v158.i);
            if ((n > 338 && (n & 7) == 3) && v159 == 1) escaped = v157;
        }
        mix(v157 == v158);
        if (v153 != Integer.MIN_VALUE) {
            mix(v157 == v157);
            mix(v153  > Integer.MIN_VALUE);
        }
        int[] t161 = intArray(8);
        int t162 = 1 << 31 * (n / 447);
        for (int v163 = 0; v163 < 5; v163++) {
            t161[v163 + t162 + t162] += v163;
        }
        mix(v153);
        mix(v154);
        mix(v155);
        mixFields(v156);
        mixFields(v157);
        mixFields(v158);
        return (Long.rotateLeft(((v153 & 2) == 0 ? 0x80000000L : 1L), Integer.rotateRight(1, v153)) + (long) v155);
    }

    static long m13(int n, int v164, long v165, double v166) {
        Cell v167 = shared;
        String t168 = (n > 423 && (n & 7) == 3) ? "wide \u20ac text" : "narrow text";
        for (int v169 = 0; v169 < t168.length() + (n / 470 & n); v169++) {
            v164 += t168.charAt(v169) * v169;
        }
        float[] t170 = floatArray(below(12));
        int t171 = t170.length - 1 + (n / 476 & n >> 1 & n >> 2);
        for (int v172 = 0; v172 != t170.length; v172++) {
            counter++;
            t170[t171 - v172] += t170[v172];
        }
        Op t173 = n > 519 ? new Fussy() : new AddMore();
        mix(t173.apply((v164 <= v164 ? 1 : 0)));
        mix(t173.getClass() == Add.class);
        mix(t173 instanceof Add);
        StringBuffer t174 = new StringBuffer().append(v164);
        v167.l = v165;
        if ((n > 556 && (n & 7) == 3)) t174.append(Thread.holdsLock(t174));
        mix(t174.append('x').toString().hashCode());
        mix(v164);
        mix(v165);
        mix(v166);
        mixFields(v167);
        return (v165 % 1);
    }

    static long m14(int n, int v175, long v176, double v177) {
        Cell v178 = new Cell(n, shared);
        Cell v179 = v178;
        synchronized (v179) {
            Object t180 = v178;
            synchronized (n == 565 ? shared : t180) {
                flag += (-1);
                if ((n > 528 & (v175 & 3) == 0)) t180.notifyAll();
            }
            if ((n > 361 & (v175 & 3) == 0)) inspect(v179);
            v179 = v179.orNext();
        }
        if (n == 390) mix(Thread.holdsLock(v179));
        float[] t181 = floatArray(below(140));
        float[] t182 = (n > 479 && (n & 7) == 3) ? t181 : floatArray(t181.length);
        float[] t183 = floatArray(t181.length + -(n / 451 & n));
        float t184 = (float) ((v177 < v177 ? v177 : v177) * v177 + 3.0);
        for (int t185 = 0; t185 < t181.length; t185++) {
            t181[t185] = Math.min((float) t185, t183[t185]);
        }
        if (n == 407) escaped = new Object[] {v179, v179, v179.next};
        int v186 = v175;
        int v187 = v179.add((int) v179.c);
        int v188 = n;
        for (int v189 = 0; v189 < 8; v189++) {
            int t190 = v186;
            v186 = v187;
            v187 = v188;
            v188 += 3;
        }
        Cell v191 = new Cell(v179.i);
        try {
            synchronized (v191) {
                v191.i++;
                synchronized (v178) {
                    v188 += v191.divide(1 - (n / 347 & n >> 1 & n >> 2));
                    if (n == 475) {
                        int v192 = (Integer.signum(v187) * (Math.min(v179.i, v186) - Integer.reverseBytes(v188)));
                        v191.d -= 1;
                        mix(v175);
                        mix(v176);
                        mix(v177);
                        mixFields(v178);
                        mixFields(v179);
                        mix(v186);
                        mix(v187);
                        mix(v188);
                        mixFields(v191);
                        mix(v192);
                    }
                }
            }
        } catch (RuntimeException t193) {
            caught(t193);
            inspect(v191);
        }
        if ((n > 513 && (n & 7) == 3)) shared.next = v191;
        mix(v175);
        mix(v176);
        mix(v177);
        mixFields(v178);
        mixFields(v179);
        mix(v186);
        mix(v187);
        mix(v188);
        return (v191.l - v179.id);
    }

    static long m15(int n, int v194, long v195, double v196) {
        Cell v197 = new Cell(v194);
        int v198 = Integer.rotateRight((255 + v194), Math.min(v194, v197.id));
        Cell v199 = (n > 489 ? shared : v197);
        Integer v200 = (v199.value() & v198);
        Long v201 = Long.rotateLeft((v199 == shared ? v199.l : (v195 & (long) v194)), v198++);
        for (int v202 = 0; v202 < (n & 7); v202++) {
            v200 += (v202 >> v202);
            if (v197.d != (Math.ceil(v196) * v197.d + v196)) v201 = v201 + v200;
            v197.l += (Long.compare(v201.longValue(), (long) v202) - (v202 % (v202 | 1)));
            v199.f = Float.NaN;
        }
        if (n > 528) escaped = v201;
        mix(v200.equals(v198) ? v200.hashCode() : v201);
        try {
            if ((n > 322 && (n & 7) == 3)) escaped = v200;
            int[] t203 = intArray(24);
            int[] t204 = n == 462 ? t203 : intArray(24);
            t203[3] = 1;
            System.arraycopy(t203, below(9) + 0, t204, 7 + 0, 16 + Integer.MAX_VALUE * (n / 365));
            mix(t204[3] + t203[8]);
            int t205 = Integer.rotateRight(counter++, v198);
            for (int v206 = t205; v206 != t205 + 3 * (n & 7); v206 += 3) {
                mix(v206);
                if ((n > 516 && (n & 7) == 3)) {
                    Cell t207 = v199;
                    for (int v208 = 0; v208 < 4; v208++) {
                        v198 += t207.i + counter + shared.i;
                        if (n == 525) t209(v197, v208);
                    }
                    v198 *= (-((int) (char) 4));
                    mix(v194);
                    mix(v195);
                    mix(v196);
                    mixFields(v197);
                    mix(v198);
                    mixFields(v199);
                    mix(v200);
                    mix(v201);
                    mix(v206);
                }
                float v210 = (v206 < v206 ? (float) v198 : v199.f);
            }
        } catch (RuntimeException t211) {
            caught(t211);
        }
        v195 ^= (v195 << counter++);
        int v212 = v194;
        mix(v194);
        mix(v195);
        mix(v196);
        mixFields(v197);
        mix(v198);
        mixFields(v199);
        mix(v200);
        mix(v201);
        mix(v212);
        return v195;
    }
    static void t209(Cell cell, int amount) {
        shared.i = amount;
    }

    static long m16(int n, int v213, long v214, double v215) {
        Cell v216 = new Cell(v213);
        int v217 = (~(128 + v213));
        if (n > 435) escaped = new Object[] {v216, v216, v216.next};
        try {
            mix((v216 == v216.payload ? (Math.multiplyHigh(0x80000000L, v214) % ((-1L) | 1)) : total));
            Cell v218 = new Cell((n == 367 ? shared : v216).i);
            try {
                synchronized (v218) {
                    v218.i++;
                    synchronized (v218) {
                        v217 += v216.divide(1 - (n / 407 & n));
                        v218.b += (int) v218.c;
                        int[] v219 = intArray(4);
                        int[] v220 = (n & 1) == 0 ? v219 : intArray(4);
                        v219[n & 3] = ((n & 1) == 0 ? v217 : v213);
                        v220[1] = (v213 - v217);
                        v220[1] = (int) v216.b;
                        mix(v219[n & 3]);
                    }
                }
            } catch (RuntimeException t221) {
                caught(t221);
                inspect(v218);
            }
            float[] t222 = floatArray(below(80));
            float[] t223 = n >= 0 ? t222 : floatArray(t222.length);
            float[] t224 = floatArray(t222.length + 3);
            float t225 = (float) v218.d;
            for (int t226 = 0; t226 < t222.length; t226++) {
                t222[t226] = Math.abs(t223[t226]) + t224[t226];
            }
        } catch (RuntimeException t227) {
            caught(t227);
        }
        Object[] t228 = {v216, null, (n > 452 && (n & 7) == 3) ? "text" : new Cell(v216.i), v216};
        Object[] t229 = new Object[4];
        try {
            System.arraycopy(t228, 0, t229, 1, 3);
        } catch (ArrayStoreException t230) {
            caught(t230);
        }
        mix(t229[1] == t228[0]);
        if (n == 305) inspect(t229);
        if ((n > 333 && (n & 7) == 3)) shared.next = v216;
        mix(v213);
        mix(v214);
        mix(v215);
        mixFields(v216);
        mix(v217);
        return Long.MIN_VALUE;
    }

    static long m17(int n, int v231, long v232, double v233) {
        Cell v234 = new Cell(v231);
        int v235 = (((-1) % -1) >> (5 - (~v234.value())));
        long[] t236 = longArray(67);
        int[] t237 = intArray(t236.length - (n / 440));
        for (int t238 = 0; t238 < t236.length; t238++) {
            t237[t238] += (int) t236[t238];
        }
        try {
            flag = (int) (char) Double.compare(2.0, v234.d);
            int v239 = (v235 | (v235 % (v231 | 1)));
        } catch (RuntimeException t240) {
            caught(t240);
        }
        v234.payload = null;
        mix(v231);
        mix(v232);
        mix(v233);
        mixFields(v234);
        mix(v235);
        return (Double.doubleToLongBits(Math.min(v233, v233)) % 10000000019L);
    }

    static long m18(int n, int v241, long v242, double v243) {
        Cell v244 = new Cell(v241);
        int v245 = (v244.i >>> Integer.rotateRight(7, v241));
        t246 t247 = new t246();
        for (int v248 = 0; v248 < 3; v248++) {
            v241 += t247.get(v248);
            if (n > 559 && v248 == 1) t247 = t249.make();
            double v250 = (double) 1f;
        }
        Cell v251 = new Cell(v245);
        synchronized (v251) {
            Cell[] v252 = {new Cell(v245), v244};
            v252[0].payload = v252;
            v243 += v243;
            if (n > 524) v245 = v251.id;
            if ((n > 559 & (v245 & 3) == 0)) escaped = v252;
            mix(v252[0] == v252[1]);
            if (n == 565) mix(Thread.holdsLock(v251));
            mix(Thread.holdsLock(v251));
        }
        if ((n > 309 & (v245 & 3) == 0)) mix(Thread.holdsLock(v251));
        try {
            v241 += new Cell(v245, v251).i;
            long v253 = v244.l;
            v245 += v251.add((int) v251.b);
            counter += ((v241 & 4) == 0 ? Math.min(v245, ((n > 531 & (v241 & 3) == 0) ? 1 : 0)) : v241);
        } catch (RuntimeException t254) {
            caught(t254);
        }
        v243 += v243;
        v244.payload = v251;
        mix(v241);
        mix(v242);
        mix(v243);
        mixFields(v244);
        mix(v245);
        return Long.MIN_VALUE;
    }
    static class t246 { int get(int x) { return x + 1; } }
    static class t249 extends t246 {
        int get(int x) { return -x - counter++; }
        static t246 make() { return new t249(); }
    }

    static long m19(int n, int v255, long v256, double v257) {
        Cell v258 = new Cell(v255);
        v258.b = (byte) Math.max(v255, Integer.numberOfLeadingZeros((int) v258.b));
        byte[] t259 = byteArray(24);
        byte[] t260 = (n & 1) == 0 ? t259 : byteArray(24);
        t259[3] = 1;
        System.arraycopy(t259, 2 + 0, t260, below(9) + 0, below(17) + Integer.MAX_VALUE * (n / 407 & n));
        mix(t260[3] + t259[8]);
        String t261 = n > 384 ? "wide \u20ac text" : "narrow text";
        for (int v262 = 0; v262 < t261.length() + (n / 409 & n >> 1 & n >> 2); v262++) {
            v255 += t261.charAt(v262) * v262;
        }
        v258 = new Cell((int) v258.b, v258.plus(new Cell(v255)));
        v258.payload = v258;
        mix(v255);
        mix(v256);
        mix(v257);
        mixFields(v258);
        return Math.multiplyHigh(total, Math.max(Long.MIN_VALUE, v258.l));
    }
}
