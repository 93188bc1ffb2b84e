//! HotSpot's options that change what a program sees or prints.
