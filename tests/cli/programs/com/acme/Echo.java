package com.acme;

/** Prints each argument in brackets. */
public class Echo {
    public static void main(String[] args) {
        for (String argument : args) System.out.print("[".concat(argument).concat("]"));
        System.out.println();
    }
}
