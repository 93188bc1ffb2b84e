"""Calls, callbacks, threads, arrays and exceptions across JPype."""

import threading

import jpype
import jpype.imports

# Debian's JPype does not find its own jar.
jpype.startJVM("-Xmx64m", classpath=["out", "/usr/share/java/org.jpype.jar"])
from java.lang import Integer, NumberFormatException, System
from java.util import ArrayList

print(System.getProperty("java.vm.name"))
print(System.getProperty("java.home"))

words = ArrayList(["pear", "fig", "banana"])
words.sort(jpype.JProxy("java.util.Comparator", dict={"compare": lambda a, b: len(a) - len(b)}))
print(words, jpype.JClass("Probe").__name__)

thread = threading.Thread(target=lambda: print(Integer.toHexString(255)))
thread.start()
thread.join()

System.gc()
print(sum(bytes(memoryview(jpype.JArray(jpype.JInt)(range(100))))))
try:
    Integer.parseInt("x")
except NumberFormatException as error:
    print(error)
