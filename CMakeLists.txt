cmake_minimum_required(VERSION 3.28.0...3.28.0 FATAL_ERROR)

project(LesionSelfTrain)

# The ExtensionsIndex reads these as quoted literals. The addresses stand in until the project has a public one.
set(EXTENSION_HOMEPAGE "https://example.org/SlicerLesionSelfTrain")
set(EXTENSION_CONTRIBUTORS "The LesionSelfTrain contributors")
set(EXTENSION_DESCRIPTION "Segment and measure lesions from a few strokes, with texture features and self-training. Needs no GPU and no server.")
set(EXTENSION_ICONURL "https://example.org/SlicerLesionSelfTrain/Resources/LesionSelfTrain.png")
set(EXTENSION_SCREENSHOTURLS "https://example.org/SlicerLesionSelfTrain/Resources/Screenshots/panel.png")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(LesionSelfTrain)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
