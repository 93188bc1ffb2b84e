// Traces rays through spheres over a floor. Every vector operation makes a small immutable object.
import java.util.ArrayList;
import java.util.List;

public final class RayTracer {
    private static final int SIDE = 280;
    private static final int SPHERES = 14;
    private static final int BOUNCES = 3;
    private static final double EPSILON = 1e-6;

    record Vector(double x, double y, double z) {
        Vector plus(Vector other) { return new Vector(x + other.x, y + other.y, z + other.z); }
        Vector minus(Vector other) { return new Vector(x - other.x, y - other.y, z - other.z); }
        Vector times(double factor) { return new Vector(x * factor, y * factor, z * factor); }
        double dot(Vector other) { return x * other.x + y * other.y + z * other.z; }
        Vector unit() { return times(1 / Math.sqrt(dot(this))); }
    }

    record Ray(Vector origin, Vector direction) {
        Vector at(double distance) { return origin.plus(direction.times(distance)); }
    }

    record Hit(Body body, double distance) {}

    interface Body {
        /** Returns null if the ray misses. */
        Hit intersect(Ray ray);
        Vector normalAt(Vector point);
        Vector colourAt(Vector point);
    }

    record Sphere(Vector centre, double radius, Vector colour) implements Body {
        public Hit intersect(Ray ray) {
            Vector toCentre = centre.minus(ray.origin);
            double along = toCentre.dot(ray.direction);
            double discriminant = radius * radius - toCentre.dot(toCentre) + along * along;
            if (discriminant < 0) {
                return null;
            }
            double distance = along - Math.sqrt(discriminant);
            return distance > EPSILON ? new Hit(this, distance) : null;
        }

        public Vector normalAt(Vector point) { return point.minus(centre).unit(); }
        public Vector colourAt(Vector point) { return colour; }
    }

    static final class Floor implements Body {
        public Hit intersect(Ray ray) {
            double distance = -ray.origin.y / ray.direction.y;
            return ray.direction.y < 0 && distance > EPSILON ? new Hit(this, distance) : null;
        }

        public Vector normalAt(Vector point) { return new Vector(0, 1, 0); }

        public Vector colourAt(Vector point) {
            boolean isLight = ((long) (Math.floor(point.x) + Math.floor(point.z)) & 1) == 0;
            return isLight ? new Vector(1, 1, 1) : new Vector(0.1, 0.1, 0.2);
        }
    }

    private final List<Body> bodies = new ArrayList<>();
    private final Vector[] lights = {new Vector(-6, 9, -2), new Vector(7, 5, 1)};

    RayTracer(Harness.Rng rng) {
        bodies.add(new Floor());
        for (int i = 0; i < SPHERES; i++) {
            Vector centre = new Vector(rng.nextDouble() * 8 - 4, 0.5 + rng.nextDouble() * 3, 4 + rng.nextDouble() * 5);
            Vector colour = new Vector(rng.nextDouble(), rng.nextDouble(), rng.nextDouble());
            bodies.add(new Sphere(centre, 0.4 + rng.nextDouble() / 2, colour));
        }
    }

    Hit nearest(Ray ray) {
        Hit nearest = null;
        for (Body body : bodies) {
            Hit hit = body.intersect(ray);
            if (hit != null && (nearest == null || hit.distance < nearest.distance)) {
                nearest = hit;
            }
        }
        return nearest;
    }

    Vector trace(Ray ray, int bounces) {
        Hit hit = nearest(ray);
        if (hit == null) {
            return new Vector(0.3, 0.5, 0.9).times(Math.max(0, ray.direction.y));
        }
        Vector point = ray.at(hit.distance);
        Vector normal = hit.body.normalAt(point);
        Vector colour = new Vector(0, 0, 0);
        for (Vector light : lights) {
            Vector toLight = light.minus(point).unit();
            double brightness = normal.dot(toLight);
            if (brightness > 0 && nearest(new Ray(point, toLight)) == null) {
                colour = colour.plus(hit.body.colourAt(point).times(brightness / 2));
            }
        }
        if (bounces == 0) {
            return colour;
        }
        Vector reflected = ray.direction.minus(normal.times(2 * normal.dot(ray.direction)));
        return colour.plus(trace(new Ray(point, reflected), bounces - 1).times(0.4));
    }

    long render(Vector eye) {
        long checksum = 0;
        for (int row = 0; row < SIDE; row++) {
            for (int column = 0; column < SIDE; column++) {
                Vector direction = new Vector((double) column / SIDE - 0.5, 0.5 - (double) row / SIDE, 0.8).unit();
                Vector colour = trace(new Ray(eye, direction), BOUNCES).times(255);
                checksum = Harness.mix(checksum, (int) colour.x << 16 | (int) colour.y << 8 | (int) colour.z);
            }
        }
        return checksum;
    }

    public static void main(String[] args) {
        Harness.Rng rng = new Harness.Rng(Harness.seed(args));
        RayTracer scene = new RayTracer(rng);
        Harness.run(args, () -> scene.render(new Vector(rng.nextDouble() / 10, 2, -1)));
    }
}
